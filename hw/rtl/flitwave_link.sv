// Wires that take Delay cycles. The sender's output register is the first, so one cycle needs no more.
module flitwave_link #(
    parameter int Width = 1,
    parameter int Delay = 1
) (
    input  logic             clk_i,
    input  logic             rst_i,
    input  logic [Width-1:0] near_i,
    output logic [Width-1:0] far_o
);
  for (genvar n = 0; n < Delay; n++) begin : g_stage
    logic [Width-1:0] value;
    if (n == 0) begin : g_wire
      logic unused_by_wire;
      assign unused_by_wire = clk_i ^ rst_i;
      assign value = near_i;
    end else begin : g_register
      always_ff @(posedge clk_i) value <= rst_i ? '0 : g_stage[n-1].value;
    end
  end
  assign far_o = g_stage[Delay-1].value;
endmodule

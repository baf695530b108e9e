// Each output's congestion, for UGAL: the flits here that are routed to it, plus those held downstream.
//
// A credit cannot be back until a credit loop after its flit left, however idle the far end is. Counting
// those would make every long link look congested, so DiscountsCreditLoop leaves them out.
module flitwave_congestion_meter (
    input logic clk_i,
    input logic rst_i,

    // For each input VC
    input logic [    fw::AllVcs*fw::Ports-1:0] routed_port_i,
    input logic [fw::AllVcs*fw::CountBits-1:0] packet_flits_i,

    // For each output VC
    input logic [              fw::AllVcs-1:0] spent_i,
    input logic [fw::AllVcs*fw::CountBits-1:0] credits_i,

    output logic [fw::Ports*fw::CongestionBits-1:0] congestion_o  // zero for a terminal's port
);
  localparam int Bits = fw::CongestionBits;
  localparam int CountBits = fw::CountBits;

  for (genvar o = 0; o < fw::Ports; o++) begin : g_output
    // Two stages and the wire out, and a register and the wire back.
    localparam int CreditLoop = 3 + 2 * fw::link_delay(fw::dimension_of(o));
    localparam int AllCredits = fw::Vcs * fw::depth(o);

    logic [CreditLoop-2:0] sends_q;  // bit n: a flit left n + 1 cycles ago
    logic [Bits-1:0] in_loop_q, flits;
    logic sends;

    assign sends = |spent_i[o*fw::Vcs+:fw::Vcs];
    always_ff @(posedge clk_i) begin
      sends_q   <= rst_i ? '0 : {sends_q[CreditLoop-3:0], sends};
      in_loop_q <= rst_i ? '0 : in_loop_q + Bits'(sends) - Bits'(sends_q[CreditLoop-2]);
    end

    always_comb begin
      flits = Bits'(AllCredits) - (fw::DiscountsCreditLoop ? in_loop_q : '0);
      for (int v = 0; v < fw::Vcs; v++) flits -= Bits'(credits_i[(o*fw::Vcs+v)*CountBits+:CountBits]);
      for (int i = 0; i < fw::AllVcs; i++)
        flits += {Bits{routed_port_i[i*fw::Ports+o]}} & Bits'(packet_flits_i[i*CountBits+:CountBits]);
    end
    assign congestion_o[o*Bits+:Bits] = o < fw::Terminals ? '0 : flits;
  end
endmodule

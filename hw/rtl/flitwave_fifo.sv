// A ring of flip-flops. What is pushed in one cycle can be at the front in the next. Credits keep it from
// overflowing, so it has no `full`.
module flitwave_fifo #(
    parameter int Width = 8,
    parameter int Depth = 4
) (
    input  logic                     clk_i,
    input  logic                     rst_i,
    input  logic                     push_i,
    input  logic [        Width-1:0] entry_i,
    input  logic                     pop_i,
    output logic [        Width-1:0] front_o,
    output logic [fw::CountBits-1:0] count_o
);
  localparam int SlotBits = fw::bits_to_index(Depth);
  localparam int OwnBits = fw::bits_to_index(Depth + 1);

  logic [Width-1:0] slots_q[Depth];
  logic [SlotBits-1:0] front_q, back_q;
  logic [OwnBits-1:0] count_q;

  function automatic logic [SlotBits-1:0] after(input logic [SlotBits-1:0] slot);
    after = slot == SlotBits'(Depth - 1) ? '0 : slot + 1'b1;
  endfunction

  assign front_o = slots_q[front_q];
  assign count_o = fw::CountBits'(count_q);

  always_ff @(posedge clk_i) if (push_i) slots_q[back_q] <= entry_i;

  always_ff @(posedge clk_i)
    if (rst_i) begin
      front_q <= '0;
      back_q  <= '0;
      count_q <= '0;
    end else begin
      if (push_i) back_q <= after(back_q);
      if (pop_i) front_q <= after(front_q);
      if (push_i != pop_i) count_q <= push_i ? count_q + 1'b1 : count_q - 1'b1;
    end

`ifdef FORMAL
  always_comb
    if (!rst_i) begin
      no_overflow_on_push : assert (!push_i || count_q < Depth);
      no_overflow_on_pop : assert (!pop_i || count_q > 0);
    end
`endif
endmodule

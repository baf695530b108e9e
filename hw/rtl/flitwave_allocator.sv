// An allocator matches N inputs to N outputs within one cycle. It serves for VCs and for the switch.
module flitwave_allocator #(
    parameter int N = 4,
    parameter bit Wavefront = 1'b0,
    parameter bit OutputFirst = 1'b0  // of a separable allocator
) (
    input  logic           clk_i,
    input  logic           rst_i,
    input  logic [N*N-1:0] request_i,  // bit i*N + o: input i wants output o
    input  logic [N*N-1:0] urgent_i,   // the requests that go before the others
    output logic [N*N-1:0] grant_o
);
  if (Wavefront) begin : g_wavefront
    flitwave_wavefront #(.N(N)) u_wavefront (.*);
  end else begin : g_separable
    flitwave_separable #(.N(N), .OutputFirst(OutputFirst)) u_separable (.*);
  end
endmodule

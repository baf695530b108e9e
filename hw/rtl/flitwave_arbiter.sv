// An arbiter picks one request, in the same cycle. Urgent requests, which are a subset, go before the rest.
// Its order changes only when it is told who was served, as a pick may still lose elsewhere.
module flitwave_arbiter #(
    parameter int N = 4,
    parameter bit Matrix = 1'b0  // least recently served first; otherwise round-robin
) (
    input  logic         clk_i,
    input  logic         rst_i,
    input  logic [N-1:0] request_i,
    input  logic [N-1:0] urgent_i,
    output logic [N-1:0] pick_o,
    input  logic [N-1:0] served_i    // one-hot, or zero
);
  logic [N-1:0] asking;
  assign asking = |urgent_i ? urgent_i : request_i;

  if (Matrix) begin : g_matrix
    // Bit j of row i says that j goes before i. Only j > i is kept, as the other half is its complement.
    logic [N*N-1:0] ahead_q, ahead_d;
    logic [N-1:0] beaten;

    function automatic logic [N-1:0] above(input int i);
      above = {N{1'b1}} << (i + 1);
    endfunction

    always_comb begin
      beaten = '0;
      for (int i = 0; i < N; i++) begin
        beaten |= {N{asking[i]}} & above(i) & ~ahead_q[i*N+:N];
        beaten[i] |= |(asking & above(i) & ahead_q[i*N+:N]);
      end
    end
    assign pick_o = asking & ~beaten;

    always_comb
      for (int i = 0; i < N; i++)
        ahead_d[i*N+:N] = rst_i || served_i[i] ? above(i) : ahead_q[i*N+:N] & ~served_i;
    always_ff @(posedge clk_i) ahead_q <= ahead_d;

  end else begin : g_round_robin
    logic [N-1:0] after_q;  // those above the latest winner
    logic [N-1:0] first;

    assign first  = |(asking & after_q) ? asking & after_q : asking;
    assign pick_o = first & -first;  // its lowest set bit

    always_ff @(posedge clk_i)
      if (rst_i) after_q <= '0;
      else if (|served_i) after_q <= -served_i ^ served_i;
  end
endmodule

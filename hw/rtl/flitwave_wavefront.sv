// Wavefront allocation: sweeps the diagonals of the request matrix, and grants whatever is still free. Urgent
// requests have a sweep of their own, first. The next cycle starts after the first diagonal that was served.
//
// The textbook array is a ring of cells with a moving start, which is a combinational loop. Here the
// diagonals are rotated instead, so that the sweep always starts in the same place.
module flitwave_wavefront #(
    parameter int N = 4
) (
    input  logic           clk_i,
    input  logic           rst_i,
    input  logic [N*N-1:0] request_i,  // bit i*N + o: input i wants output o
    input  logic [N*N-1:0] urgent_i,
    output logic [N*N-1:0] grant_o
);
  localparam int StartBits = fw::bits_to_index(N);

  logic [StartBits-1:0] start_q, start_d;

  // Reorders a matrix so that bit t*N + i is input i's request on the diagonal that has turn t.
  function automatic logic [N*N-1:0] by_turn(input logic [N*N-1:0] matrix, input logic [StartBits-1:0] start);
    for (int i = 0; i < N; i++) for (int o = 0; o < N; o++) by_turn[((i+o)%N)*N+i] = matrix[i*N+o];
    for (int b = 0; b < StartBits; b++)
      if (start[b]) by_turn = by_turn >> (N << b) | by_turn << (N * N - (N << b));
  endfunction

  function automatic logic [N*N-1:0] by_input(input logic [N*N-1:0] turns, input logic [StartBits-1:0] start);
    logic [N*N-1:0] diagonals;
    diagonals = turns;
    for (int b = 0; b < StartBits; b++)
      if (start[b]) diagonals = diagonals << (N << b) | diagonals >> (N * N - (N << b));
    for (int i = 0; i < N; i++) for (int o = 0; o < N; o++) by_input[i*N+o] = diagonals[((i+o)%N)*N+i];
  endfunction

  logic [N*N-1:0] request, urgent, granted;
  assign request = by_turn(request_i, start_q);
  assign urgent  = by_turn(urgent_i, start_q);
  assign grant_o = by_input(granted, start_q);

  // Bit i of `output_free` is the output that input i meets in this turn, so it moves on by one each turn.
  logic [N-1:0] input_free, output_free, wins;
  always_comb begin
    granted = '0;
    input_free = '1;
    output_free = '1;
    for (int sweep = 0; sweep < 2; sweep++) begin
      for (int turn = 0; turn < N; turn++) begin
        wins = (sweep == 0 ? urgent[turn*N+:N] : request[turn*N+:N]) & input_free & output_free;
        granted[turn*N+:N] |= wins;
        input_free &= ~wins;
        output_free &= ~wins;
        output_free = output_free << 1 | output_free >> (N - 1);
      end
    end
  end

  // The first request of the first sweep that has any is always served.
  logic [StartBits:0] next;
  always_comb begin
    next = '0;
    for (int turn = N - 1; turn >= 0; turn--)
      if (|urgent_i ? |urgent[turn*N+:N] : |request[turn*N+:N]) next = (StartBits + 1)'(turn + 1);
    next += (StartBits + 1)'(start_q);
    start_d = StartBits'(next >= (StartBits + 1)'(N) ? next - (StartBits + 1)'(N) : next);
  end

  always_ff @(posedge clk_i) start_q <= rst_i ? '0 : start_d;
endmodule

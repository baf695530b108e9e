// Separable allocation: one side's arbiters each pick a request, and then the other side's pick among those.
// Arbiters move only on a final grant, which keeps them out of step with each other.
module flitwave_separable #(
    parameter int N = 4,
    parameter bit OutputFirst = 1'b0
) (
    input  logic           clk_i,
    input  logic           rst_i,
    input  logic [N*N-1:0] request_i,  // bit i*N + o: input i wants output o
    input  logic [N*N-1:0] urgent_i,
    output logic [N*N-1:0] grant_o
);
  function automatic logic [N*N-1:0] transposed(input logic [N*N-1:0] matrix);
    for (int row = 0; row < N; row++)
      for (int column = 0; column < N; column++) transposed[column*N+row] = matrix[row*N+column];
  endfunction

  // Each stage has a row for each of its arbiters.
  logic [N*N-1:0] first_request, first_urgent, first_pick, first_served;
  logic [N*N-1:0] second_request, second_urgent, second_pick;
  logic [N-1:0] pick_is_urgent;

  assign first_request  = OutputFirst ? transposed(request_i) : request_i;
  assign first_urgent   = OutputFirst ? transposed(urgent_i) : urgent_i;
  assign second_request = transposed(first_pick);
  assign second_urgent  = second_request & {N{pick_is_urgent}};
  assign first_served   = transposed(second_pick);
  assign grant_o        = OutputFirst ? second_pick : first_served;

  for (genvar i = 0; i < N; i++) begin : g_arbiters
    assign pick_is_urgent[i] = |first_urgent[i*N+:N];

    flitwave_arbiter #(.N(N), .Matrix(fw::MatrixArbiters)) u_first (
        .clk_i,
        .rst_i,
        .request_i(first_request[i*N+:N]),
        .urgent_i (first_urgent[i*N+:N]),
        .pick_o   (first_pick[i*N+:N]),
        .served_i (first_served[i*N+:N])
    );
    flitwave_arbiter #(.N(N), .Matrix(fw::MatrixArbiters)) u_second (
        .clk_i,
        .rst_i,
        .request_i(second_request[i*N+:N]),
        .urgent_i (second_urgent[i*N+:N]),
        .pick_o   (second_pick[i*N+:N]),
        .served_i (second_pick[i*N+:N])
    );
  end
endmodule

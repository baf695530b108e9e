// An arbiter starves no one: it picks whenever anyone asks, and a requester that keeps asking sees at most
// N - 1 others served. Any pick may go unserved. Both kinds are proved, for four requesters.
module arbiter_proof #(
    parameter int N = 4
) (
    input logic clk_i,
    input logic [N-1:0] request_i,
    input logic serves
);
  logic rst_i = 1'b1;
  always_ff @(posedge clk_i) rst_i <= 1'b0;

  logic [1:0] picks;
  logic [2*N-1:0] in_time;

  for (genvar matrix = 0; matrix < 2; matrix++) begin : g_kind
    logic [N-1:0] pick_o, served_i;
    assign served_i = serves ? pick_o : '0;
    flitwave_arbiter #(.N(N), .Matrix(matrix)) dut (.urgent_i({N{1'b0}}), .*);

    assign picks[matrix] = (pick_o & request_i) != 0 || request_i == 0;

    for (genvar i = 0; i < N; i++) begin : g_requester
      logic [$clog2(N):0] passed_over;
      always_ff @(posedge clk_i)
        passed_over <= rst_i || !request_i[i] || served_i[i] ? 0 : passed_over + |served_i;
      assign in_time[matrix*N+i] = passed_over < N;
    end
  end

  always_comb if (!rst_i) no_starvation : assert (&picks && &in_time);
endmodule

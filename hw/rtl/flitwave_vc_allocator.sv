// VC allocation: each routed head asks for every free output VC that its route allows, and may win one in the
// same cycle. Vectors have a field for each input VC, except those of output VCs, which have a bit.
module flitwave_vc_allocator (
    input logic clk_i,
    input logic rst_i,

    input  logic [fw::AllVcs*fw::Ports-1:0] port_i,
    input  logic [  fw::AllVcs*fw::Vcs-1:0] allowed_vcs_i,
    output logic [  fw::AllVcs*fw::Vcs-1:0] grant_o,
    output logic [          fw::AllVcs-1:0] speculates_o,   // some VC that the head may win has a credit

    input  logic [fw::AllVcs-1:0] output_free_i,
    input  logic [fw::AllVcs-1:0] output_has_credit_i,
    output logic [fw::AllVcs-1:0] output_acquired_o
);
  localparam int N = fw::AllVcs;
  localparam int Vcs = fw::Vcs;

  logic [N*N-1:0] request, grant;

  always_comb
    for (int i = 0; i < N; i++) begin
      for (int p = 0; p < fw::Ports; p++)
        request[i*N+p*Vcs+:Vcs] =
            {Vcs{port_i[i*fw::Ports+p]}} & allowed_vcs_i[i*Vcs+:Vcs] & output_free_i[p*Vcs+:Vcs];
      speculates_o[i] = fw::Speculative && |(request[i*N+:N] & output_has_credit_i);
    end

  flitwave_allocator #(
      .N(N),
      .Wavefront(fw::VcWavefront),
      .OutputFirst(fw::VcOutputFirst)
  ) u_allocator (
      .clk_i,
      .rst_i,
      .request_i(request),
      .urgent_i ((N * N)'(0)),
      .grant_o  (grant)
  );

  always_comb begin
    grant_o = '0;
    output_acquired_o = '0;
    for (int i = 0; i < N; i++) begin
      output_acquired_o |= grant[i*N+:N];
      for (int p = 0; p < fw::Ports; p++) grant_o[i*Vcs+:Vcs] |= grant[i*N+p*Vcs+:Vcs];
    end
  end
endmodule

// Switch allocation, flit by flit: each VC with a flit, an output VC and a credit bids for its output port.
// The allocator matches inputs to outputs, and VCs of one input that want the same port take turns.
//
// A speculative head bids while it still asks for a VC. Its grant moves the arbiters like any other, but is
// wasted unless it has also won a VC that has a credit.
module flitwave_switch_allocator (
    input logic clk_i,
    input logic rst_i,

    // For each input VC
    input  logic [fw::AllVcs*fw::Ports-1:0] port_i,
    input  logic [  fw::AllVcs*fw::Vcs-1:0] ready_vc_i,
    input  logic [          fw::AllVcs-1:0] speculates_i,
    input  logic [  fw::AllVcs*fw::Vcs-1:0] vc_grant_i,
    output logic [          fw::AllVcs-1:0] pop_o,

    input logic [fw::AllVcs-1:0] output_has_credit_i,

    // For each input port: the output that its flit takes, and the VC there. Both are one-hot, or zero.
    output logic [fw::Ports*fw::Ports-1:0] output_o,
    output logic [  fw::Ports*fw::Vcs-1:0] output_vc_o
);
  localparam int Ports = fw::Ports;
  localparam int Vcs = fw::Vcs;

  logic [Ports*Ports-1:0] request, ordinary_request, grant;

  flitwave_allocator #(
      .N(Ports),
      .Wavefront(fw::SwitchWavefront),
      .OutputFirst(fw::SwitchOutputFirst)
  ) u_allocator (
      .clk_i,
      .rst_i,
      .request_i(request),
      .urgent_i (fw::Speculative && fw::SpeculationYields ? ordinary_request : '0),
      .grant_o  (grant)
  );

  for (genvar p = 0; p < Ports; p++) begin : g_input
    logic [Vcs-1:0] bids, speculates, can_move, winner;
    logic [Vcs*Vcs-1:0] output_vcs;
    logic [Ports*Vcs-1:0] turns;  // for each output, the VC that would use it

    for (genvar v = 0; v < Vcs; v++) begin : g_vc
      localparam int I = p * Vcs + v;
      logic [Vcs-1:0] has_credit;

      flitwave_select #(.N(Ports), .Width(Vcs)) u_credits (
          .select_i(port_i[I*Ports+:Ports]),
          .fields_i(output_has_credit_i),
          .field_o (has_credit)
      );
      assign bids[v] = |(ready_vc_i[I*Vcs+:Vcs] & has_credit);
      assign speculates[v] = fw::Speculative && speculates_i[I];
      assign output_vcs[v*Vcs+:Vcs] = speculates[v] ? vc_grant_i[I*Vcs+:Vcs] : ready_vc_i[I*Vcs+:Vcs];
      assign can_move[v] = !speculates[v] || |(vc_grant_i[I*Vcs+:Vcs] & has_credit);
    end

    for (genvar o = 0; o < Ports; o++) begin : g_output
      logic [Vcs-1:0] wants;
      always_comb for (int v = 0; v < Vcs; v++) wants[v] = port_i[(p*Vcs+v)*Ports+o];

      assign request[p*Ports+o] = |(wants & (bids | speculates));
      assign ordinary_request[p*Ports+o] = |(wants & bids);
      assign output_o[p*Ports+o] = grant[p*Ports+o] && (!fw::Speculative || |(turns[o*Vcs+:Vcs] & can_move));

      flitwave_arbiter #(.N(Vcs)) u_turns (
          .clk_i,
          .rst_i,
          .request_i(wants & (bids | speculates)),
          .urgent_i (fw::Speculative ? wants & bids : '0),
          .pick_o   (turns[o*Vcs+:Vcs]),
          .served_i (grant[p*Ports+o] ? turns[o*Vcs+:Vcs] : '0)
      );
    end

    flitwave_select #(.N(Ports), .Width(Vcs)) u_winner (
        .select_i(grant[p*Ports+:Ports]),
        .fields_i(turns),
        .field_o (winner)
    );
    assign pop_o[p*Vcs+:Vcs] = winner & can_move;

    flitwave_select #(.N(Vcs), .Width(Vcs)) u_output_vc (
        .select_i(pop_o[p*Vcs+:Vcs]),
        .fields_i(output_vcs),
        .field_o (output_vc_o[p*Vcs+:Vcs])
    );
  end
endmodule

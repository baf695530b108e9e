// Gives each new head from a terminal its intermediate router, if any: a random one under Valiant, and the
// lightest under UGAL.
//
// A terminal's lowest VC with a new head uses its first draw, and a second such VC the other. Under UGAL each
// decision counts the flits of those before it in the same cycle, so the decisions form a chain.
module flitwave_intermediates (
    input logic [            fw::PositionBits-1:0] here_i,
    input logic [              fw::RandomBits-1:0] random_i,
    input logic [fw::Ports*fw::CongestionBits-1:0] congestion_i,

    // For each VC of the terminals' ports
    input  logic [                 fw::Terminals*fw::Vcs-1:0] new_head_i,
    input  logic [fw::Terminals*fw::Vcs*fw::PositionBits-1:0] destination_i,
    input  logic [   fw::Terminals*fw::Vcs*fw::CountBits-1:0] packet_flits_i,
    output logic [     fw::Terminals*fw::Vcs*fw::ViaBits-1:0] via_o
);
  localparam int Vcs = fw::Vcs;
  localparam int Bits = fw::CongestionBits;
  localparam int Decisions = fw::Terminals * fw::DrawsPerTerminal;

  logic [fw::Terminals*Vcs-1:0] first;  // each terminal's lowest VC with a new head
  logic [Decisions*fw::ViaBits-1:0] vias;

  for (genvar t = 0; t < fw::Terminals; t++) begin : g_terminal
    assign first[t*Vcs+:Vcs] = new_head_i[t*Vcs+:Vcs] & -new_head_i[t*Vcs+:Vcs];
    for (genvar i = t * Vcs; i < (t + 1) * Vcs; i++) begin : g_vc
      assign via_o[i*fw::ViaBits+:fw::ViaBits] =
          first[i] ? vias[2*t*fw::ViaBits+:fw::ViaBits] : vias[(2*t+1)*fw::ViaBits+:fw::ViaBits];
    end
  end

  if (fw::Valiant) begin : g_valiant
    logic unused_load;
    assign unused_load = ^{here_i, congestion_i, destination_i, packet_flits_i};
    for (genvar n = 0; n < Decisions; n++) begin : g_decision
      assign vias[n*fw::ViaBits+:fw::ViaBits] =
          {1'b1, fw::within_fabric(random_i[n*fw::DrawBits+:fw::PositionBits])};
    end

  end else begin : g_ugal
    for (genvar n = 0; n < Decisions; n++) begin : g_decision
      localparam int First = n / 2 * Vcs;
      logic [Vcs-1:0] head;
      logic [fw::PositionBits-1:0] destination;
      logic [fw::ViaBits-1:0] lightest, via;
      logic [fw::Ports*Bits-1:0] congestion;

      assign head = n % 2 == 0 ? first[First+:Vcs] : new_head_i[First+:Vcs] & ~first[First+:Vcs];
      flitwave_select #(.N(Vcs), .Width(fw::PositionBits)) u_destination (
          .select_i(head),
          .fields_i(destination_i[First*fw::PositionBits+:Vcs*fw::PositionBits]),
          .field_o (destination)
      );
      flitwave_route_selector u_selector (
          .here_i,
          .destination_i(destination),
          .congestion_i (congestion),
          .draw_i       (random_i[n*fw::DrawBits+:fw::DrawBits]),
          .via_o        (lightest)
      );
      assign via = destination == here_i ? '0 : lightest;
      assign vias[n*fw::ViaBits+:fw::ViaBits] = via;

      if (n == 0) begin : g_metered
        assign congestion = congestion_i;
      end else begin : g_chained
        logic [fw::PortBits-1:0] port;  // of the decision before
        logic [fw::CountBits-1:0] flits;

        assign port = fw::port_towards(here_i, g_decision[n-1].via[fw::PositionBits] ?
            g_decision[n-1].via[fw::PositionBits-1:0] : g_decision[n-1].destination);
        flitwave_select #(.N(Vcs), .Width(fw::CountBits)) u_flits (
            .select_i(g_decision[n-1].head),
            .fields_i(packet_flits_i[(n-1)/2*Vcs*fw::CountBits+:Vcs*fw::CountBits]),
            .field_o (flits)
        );
        for (genvar o = 0; o < fw::Ports; o++) begin : g_output
          logic [Bits-1:0] earlier;
          assign earlier = g_decision[n-1].congestion[o*Bits+:Bits];
          assign congestion[o*Bits+:Bits] =
              o >= fw::Terminals && port == fw::PortBits'(o) ? earlier + Bits'(flits) : earlier;
        end
      end
    end
  end
endmodule

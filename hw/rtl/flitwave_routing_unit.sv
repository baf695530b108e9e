// The routing unit gives each head an output port and the output VCs that it may use, within the cycle. It is
// destination-only: it sees the header, the VC of arrival, its own position and its own outputs' congestion.
//
// With Lookahead, a head's port is found while the head is on the wire, and is stored beside it.
module flitwave_routing_unit (
    input logic [            fw::PositionBits-1:0] position_i,
    input logic [              fw::RandomBits-1:0] random_i,
    input logic [fw::Ports*fw::CongestionBits-1:0] congestion_i,

    // For each input port
    input  logic [fw::Ports*fw::HeaderBits-1:0] arriving_header_i,
    output logic [  fw::Ports*fw::PortBits-1:0] arriving_port_o,

    // For each input VC
    input  logic [               fw::AllVcs-1:0] new_head_i,
    input  logic [fw::AllVcs*fw::HeaderBits-1:0] header_i,
    input  logic [  fw::AllVcs*fw::PortBits-1:0] early_port_i,
    input  logic [ fw::AllVcs*fw::CountBits-1:0] packet_flits_i,
    output logic [     fw::AllVcs*fw::Ports-1:0] port_o,
    output logic [       fw::AllVcs*fw::Vcs-1:0] vcs_o,
    output logic [   fw::AllVcs*fw::ViaBits-1:0] via_o
);
  localparam int Vcs = fw::Vcs;
  localparam int PositionBits = fw::PositionBits;
  localparam int ViaBits = fw::ViaBits;
  localparam int SourceVcs = fw::Terminals * Vcs;

  function automatic logic [ViaBits-1:0] via_in(input logic [fw::HeaderBits-1:0] fields);
    via_in = fw::TwoPhase ? ViaBits'(fields >> fw::AddressBits) : '0;
  endfunction

  // The intermediate, until the packet reaches it.
  function automatic logic [ViaBits-1:0] still_ahead(input logic [ViaBits-1:0] via,
                                                     input logic [PositionBits-1:0] here);
    still_ahead = via[PositionBits-1:0] == here ? '0 : via;
  endfunction

  function automatic logic [fw::PortBits-1:0] port_for(input logic [fw::AddressBits-1:0] address,
                                                       input logic [ViaBits-1:0] ahead,
                                                       input logic [PositionBits-1:0] here);
    logic [PositionBits-1:0] target;
    target   = ahead[PositionBits] ? ahead[PositionBits-1:0] : address[fw::TerminalBits+:PositionBits];
    port_for = target == here ? fw::PortBits'(address[fw::TerminalBits-1:0]) : fw::port_towards(here, target);
  endfunction

  // Requests and replies each have a set of VCs. Two-phase routing divides a set into a lower class, for the
  // way to the intermediate, and an upper class. A direct packet may use either, but never moves down.
  function automatic logic [Vcs-1:0] vcs_of_set(input int vc, input bit upper_only);
    int first, count;
    vcs_of_set = '0;
    for (int set = 0; set < fw::VcSets; set++) begin
      first = set * Vcs / fw::VcSets;
      count = (set + 1) * Vcs / fw::VcSets - first;
      for (int v = first + (upper_only ? count / 2 : 0); v < first + count; v++)
        vcs_of_set[v] = vc >= first && vc < first + count;
    end
  endfunction

  for (genvar p = 0; p < fw::Ports; p++) begin : g_lookahead
    logic [fw::HeaderBits-1:0] header;
    assign header = arriving_header_i[p*fw::HeaderBits+:fw::HeaderBits];
    assign arriving_port_o[p*fw::PortBits+:fw::PortBits] = !fw::Lookahead ? '0 :
        port_for(header[fw::AddressBits-1:0], still_ahead(via_in(header), position_i), position_i);
  end

  logic [SourceVcs*ViaBits-1:0] chosen;
  if (fw::TwoPhase) begin : g_two_phase
    logic [SourceVcs*PositionBits-1:0] destinations;
    always_comb
      for (int i = 0; i < SourceVcs; i++)
        destinations[i*PositionBits+:PositionBits] =
            header_i[i*fw::HeaderBits+fw::TerminalBits+:PositionBits];

    flitwave_intermediates u_intermediates (
        .here_i        (position_i),
        .random_i,
        .congestion_i,
        .new_head_i    (new_head_i[SourceVcs-1:0]),
        .destination_i (destinations),
        .packet_flits_i(packet_flits_i[SourceVcs*fw::CountBits-1:0]),
        .via_o         (chosen)
    );
  end else begin : g_minimal
    logic unused_choice;
    assign unused_choice = ^{random_i, congestion_i};
    assign chosen = '0;
  end

  // Only the choice of an intermediate needs these, so the VCs of other routers' ports leave them unread.
  logic unused_by_transit;
  assign unused_by_transit = ^{new_head_i, packet_flits_i};

  for (genvar i = 0; i < fw::AllVcs; i++) begin : g_vc
    localparam bit Chooses = fw::TwoPhase && i < SourceVcs;
    localparam logic [Vcs-1:0] Set = vcs_of_set(i % Vcs, 1'b0);
    localparam logic [Vcs-1:0] Upper = vcs_of_set(i % Vcs, fw::TwoPhase);
    localparam bit ArrivedUpper = i >= SourceVcs && Upper[i%Vcs];

    logic [fw::HeaderBits-1:0] header;
    logic [ViaBits-1:0] via, ahead;
    logic [fw::PortBits-1:0] port;
    logic outbound, turning, ejects;

    assign header = header_i[i*fw::HeaderBits+:fw::HeaderBits];
    assign via = Chooses ? chosen[i%SourceVcs*ViaBits+:ViaBits] : via_in(header);
    assign ahead = still_ahead(via, position_i);
    assign port = fw::Lookahead && !Chooses ? early_port_i[i*fw::PortBits+:fw::PortBits] :
        port_for(header[fw::AddressBits-1:0], ahead, position_i);

    assign outbound = ahead[PositionBits];
    assign turning = via[PositionBits] && !outbound;
    assign ejects = !outbound && header[fw::TerminalBits+:PositionBits] == position_i;

    assign port_o[i*fw::Ports+:fw::Ports] = fw::Ports'(1) << port;
    assign vcs_o[i*Vcs+:Vcs] = ejects ? Set : outbound ? Set & ~Upper : turning || ArrivedUpper ? Upper : Set;
    assign via_o[i*ViaBits+:ViaBits] = ahead;
  end
endmodule

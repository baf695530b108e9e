// UGAL's choice at the source, for one head: the direct path, or a detour by way of an intermediate router.
//
//   weight = congestion of the first output x the path's hops + its propagation delay + Bias if a detour
//
// With PropagationFades, the delay beyond a cycle a hop is halved for each flit of the direct path's congestion
// beyond 6. The lightest wins. At equal weight the direct path goes first, and then the lowest lot.
module flitwave_route_selector (
    input  logic [            fw::PositionBits-1:0] here_i,
    input  logic [            fw::PositionBits-1:0] destination_i,
    input  logic [fw::Ports*fw::CongestionBits-1:0] congestion_i,
    input  logic [                fw::DrawBits-1:0] draw_i,
    output logic [                 fw::ViaBits-1:0] via_o
);
  localparam int PositionBits = fw::PositionBits;
  localparam int CoordinateBits = fw::CoordinateBits;

  function automatic int longest_path(input bit in_cycles);
    longest_path = 0;
    for (int d = 0; d < fw::Dimensions; d++)
      longest_path += 2 * (fw::Mesh ? fw::size(d) - 1 : 1) * (in_cycles ? fw::link_delay(d) : 1);
  endfunction

  // Where every link takes one cycle there is nothing to fade, and the shifters are left out.
  localparam bit Fades = fw::PropagationFades && longest_path(1'b1) > longest_path(1'b0);

  localparam int HopBits = fw::bits_to_index(longest_path(1'b0) + 1);
  localparam int FixedBits = fw::bits_to_index(longest_path(1'b1) + fw::Bias + 1);
  localparam int ProductBits = fw::CongestionBits + HopBits;
  localparam int WeightBits = 1 + (ProductBits > FixedBits ? ProductBits : FixedBits);

  // The length of the shortest path, in links or in cycles of propagation.
  function automatic logic [FixedBits-1:0] length(input logic [PositionBits-1:0] from,
                                                  input logic [PositionBits-1:0] to, input bit in_cycles);
    logic [CoordinateBits-1:0] a, b, links;
    length = '0;
    for (int d = 0; d < fw::Dimensions; d++) begin
      a = fw::coordinate(from, d);
      b = fw::coordinate(to, d);
      links = !fw::Mesh ? CoordinateBits'(a != b) : a > b ? a - b : b - a;
      length += FixedBits'(links) * FixedBits'(in_cycles ? fw::link_delay(d) : 1);
    end
  endfunction

  // Whether the dimension-order path from one router to another visits a third. It does so in some step if
  // the third agrees with `to` in the dimensions before, lies on the way in that one, and agrees with
  // `from` in the rest.
  function automatic logic visits(input logic [PositionBits-1:0] from, input logic [PositionBits-1:0] to,
                                  input logic [PositionBits-1:0] third);
    logic [CoordinateBits-1:0] a, b, x;
    logic reached;  // the third agrees with `to` in every dimension so far
    visits  = 1'b0;
    reached = 1'b1;
    for (int step = 0; step < fw::Dimensions; step++) begin
      a = fw::coordinate(from, fw::dimension_in_step(step));
      b = fw::coordinate(to, fw::dimension_in_step(step));
      x = fw::coordinate(third, fw::dimension_in_step(step));
      visits = (visits && x == a) || (reached && (x == a || x == b || (fw::Mesh && (x > a) != (x > b))));
      reached &= x == b;
    end
  endfunction

  // Candidate 0 is the direct path. The lowest {barred, weight, detour, lot} wins.
  localparam int Candidates = 1 + fw::Offers;
  localparam int KeyBits = 2 + WeightBits + fw::LotBits;
  localparam int EntryBits = KeyBits + fw::ViaBits;
  logic [Candidates*EntryBits-1:0] entries;
  logic [fw::CongestionBits-1:0] halvings;

  for (genvar c = 0; c < Candidates; c++) begin : g_candidate
    localparam bit Detour = c > 0;
    logic [PositionBits-1:0] by;  // the end of the first leg
    logic [fw::LotBits-1:0] lot;
    logic offered;

    if (!Detour) begin : g_direct
      assign {offered, by, lot} = {1'b1, destination_i, fw::LotBits'(0)};
    end else begin : g_detour
      assign lot = draw_i[fw::FirstLotBit+(c-1)*fw::LotBits+:fw::LotBits];
      if (c <= fw::NeighbourOffers) begin : g_neighbour
        localparam int Port = fw::Terminals + c - 1;
        localparam int Dimension = fw::dimension_of(Port);
        logic linked;
        assign {linked, by} = fw::neighbour(here_i, Dimension, Port - fw::first_port(Dimension));
        assign offered = linked && length(by, destination_i, 1'b0) >= length(here_i, destination_i, 1'b0);
      end else begin : g_random
        assign offered = 1'b1;
        assign by = fw::within_fabric(draw_i[(c-1-fw::NeighbourOffers)*PositionBits+:PositionBits]);
      end
    end

    logic [fw::CongestionBits-1:0] congestion;
    logic [HopBits-1:0] hops;
    logic [FixedBits-1:0] delay, faded, fixed;
    logic [WeightBits-1:0] weight;
    logic [fw::ViaBits-1:0] via;
    logic barred;

    flitwave_select #(.N(fw::Ports), .Width(fw::CongestionBits)) u_congestion (
        .select_i(fw::Ports'(1) << fw::port_towards(here_i, by)),
        .fields_i(congestion_i),
        .field_o (congestion)
    );
    assign hops = HopBits'(length(here_i, by, 1'b0)) + HopBits'(length(by, destination_i, 1'b0));
    if (!Detour) begin : g_fading
      assign halvings = 32'(congestion) > 6 ? congestion - fw::CongestionBits'(6) : '0;
    end
    assign delay = length(here_i, by, 1'b1) + length(by, destination_i, 1'b1);
    assign faded = FixedBits'(hops) + ((delay - FixedBits'(hops)) >> halvings);
    assign fixed = FixedBits'(Detour ? fw::Bias : 0) + (fw::WeighsPropagation ? (Fades ? faded : delay) : '0);
    assign weight = WeightBits'(congestion) * WeightBits'(hops) + WeightBits'(fixed);
    assign barred = Detour && (!offered || visits(by, destination_i, here_i));
    assign via = Detour ? {1'b1, by} : '0;
    assign entries[c*EntryBits+:EntryBits] = {barred, weight, Detour, lot, via};
  end

  // A knock-out tournament, whose winner ends in place 0.
  logic [Candidates*EntryBits-1:0] places;
  always_comb begin
    places = entries;
    for (int gap = 1; gap < Candidates; gap *= 2)
      for (int c = 0; c + gap < Candidates; c += 2 * gap)
        if (places[(c+gap)*EntryBits+fw::ViaBits+:KeyBits] < places[c*EntryBits+fw::ViaBits+:KeyBits])
          places[c*EntryBits+:EntryBits] = places[(c+gap)*EntryBits+:EntryBits];
    via_o = places[fw::ViaBits-1:0];
  end
endmodule

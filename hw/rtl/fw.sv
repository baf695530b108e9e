// The router's parameters, which fw_params.sv sets, and what follows from them: widths,
// the flit's format, and the geometry of the fabric.
//
// Ports are flat vectors and names are fully scoped, because Yosys 0.23 reads neither arrays of structures
// nor `import`. Element i of a vector of W-bit fields is [i*W +: W]. That version also makes
// `Constant ? a : W'(0)` 32 bits wide, so keep that form out of concatenations.
package fw;

  // ---- Parameters

  localparam bit Mesh = `FW_MESH;  // otherwise a HyperX, which is a hypercube if every size is 2
  localparam int Dimensions = `FW_DIMENSIONS;
  localparam int CoordinateBits = `FW_COORDINATE_BITS;
  localparam logic [32*Dimensions-1:0] Sizes = `FW_SIZES;
  localparam logic [32*Dimensions-1:0] LinkDelays = `FW_LINK_DELAYS;
  localparam logic [32*Dimensions-1:0] Depths = `FW_DEPTHS;
  localparam int Terminals = `FW_TERMINALS;  // of one router
  localparam int TerminalDepth = `FW_TERMINAL_DEPTH;

  localparam int Vcs = `FW_VCS;
  localparam int VcSets = `FW_VC_SETS;  // 2 if there are replies
  localparam int DataBits = `FW_DATA_BITS;

  localparam bit Lookahead = `FW_LOOKAHEAD;
  localparam bit SameCycleAllocation = `FW_SAME_CYCLE_ALLOCATION;  // of a VC, and then of the switch
  localparam bit Speculative = `FW_SPECULATIVE;
  localparam bit SpeculationYields = `FW_SPECULATION_YIELDS;  // to the ordinary bids of every input
  localparam bit VcWavefront = `FW_VC_WAVEFRONT;
  localparam bit VcOutputFirst = `FW_VC_OUTPUT_FIRST;
  localparam bit SwitchWavefront = `FW_SWITCH_WAVEFRONT;
  localparam bit SwitchOutputFirst = `FW_SWITCH_OUTPUT_FIRST;
  localparam bit MatrixArbiters = `FW_MATRIX_ARBITERS;

  localparam bit HighFirst = `FW_HIGH_FIRST;  // the order of the dimensions
  localparam bit Valiant = `FW_VALIANT;
  localparam bit Ugal = `FW_UGAL;
  localparam int RandomRouters = `FW_RANDOM_ROUTERS;  // that one decision draws
  localparam bit OffersNeighbours = `FW_OFFERS_NEIGHBOURS;
  localparam bit WeighsPropagation = `FW_WEIGHS_PROPAGATION;
  localparam bit PropagationFades = `FW_PROPAGATION_FADES;
  localparam bit DiscountsCreditLoop = `FW_DISCOUNTS_CREDIT_LOOP;
  localparam int Bias = `FW_BIAS;

  // ---- The shape of a router

  function automatic int bits_to_index(input int values);
    bits_to_index = values > 1 ? $clog2(values) : 1;
  endfunction

  function automatic int size(input int dimension);
    size = Sizes[32*dimension+:32];
  endfunction

  function automatic int link_delay(input int dimension);
    link_delay = LinkDelays[32*dimension+:32];
  endfunction

  // Terminals come first, and then each dimension. A mesh has a port up and a port down; a HyperX has one to
  // each other router, in order of their coordinates.
  function automatic logic [32*Dimensions+31:0] first_ports(input int terminals);
    first_ports = '0;
    first_ports[31:0] = terminals;
    for (int d = 0; d < Dimensions; d++)
      first_ports[32*(d+1)+:32] = first_ports[32*d+:32] + (Mesh && size(d) > 1 ? 2 : size(d) - 1);
  endfunction
  localparam logic [32*Dimensions+31:0] FirstPorts = first_ports(Terminals);

  function automatic int first_port(input int dimension);
    first_port = FirstPorts[32*dimension+:32];
  endfunction

  function automatic int dimension_of(input int port);
    dimension_of = 0;
    for (int d = 1; d < Dimensions; d++) if (port >= first_port(d)) dimension_of = d;
  endfunction

  // Flits per VC, which are the same at both ends of a link.
  function automatic int depth(input int port);
    depth = port < Terminals ? TerminalDepth : Depths[32*dimension_of(port)+:32];
  endfunction

  function automatic int deepest(input int ports);
    deepest = 1;
    for (int p = 0; p < ports; p++) if (depth(p) > deepest) deepest = depth(p);
  endfunction

  localparam int Ports = first_port(Dimensions);
  localparam int AllVcs = Ports * Vcs;  // VC v of port p has the index p*Vcs + v
  localparam int PortBits = bits_to_index(Ports);
  localparam int VcBits = bits_to_index(Vcs);
  localparam int CountBits = bits_to_index(deepest(Ports) + 1);
  localparam int CongestionBits = bits_to_index((AllVcs + Vcs) * deepest(Ports) + 1);

  // ---- Flits

  // A position is a router's coordinates, with dimension 0 lowest.
  localparam int PositionBits = Dimensions * CoordinateBits;
  localparam int TerminalBits = bits_to_index(Terminals);

  // The header is the low bits of a head's data. Its `via` is {outbound, intermediate}, which is all zeros
  // unless the packet is on its way to an intermediate router. Minimal routing has no such field.
  localparam bit TwoPhase = Valiant || Ugal;
  localparam int AddressBits = PositionBits + TerminalBits;  // {router, terminal}
  localparam int ViaBits = 1 + PositionBits;
  localparam int HeaderBits = AddressBits + (TwoPhase ? ViaBits : 0);  // {via, address}

  // A flit is {vc, head, tail, data}.
  localparam int TailBit = DataBits;
  localparam int HeadBit = TailBit + 1;
  localparam int CargoBits = HeadBit + 1;  // all but the VC
  localparam int FlitBits = CargoBits + VcBits;

  // ---- Random draws

  // One decision at the source takes a draw: {a lot for each offer, the positions of random routers}. UGAL's
  // offers are the neighbours, by port, and then those routers. Of equal offers, the lowest lot wins.
  localparam int NeighbourOffers = OffersNeighbours ? Ports - Terminals : 0;
  localparam int Offers = Ugal ? NeighbourOffers + RandomRouters : 0;
  localparam int LotBits = 4;
  localparam int FirstLotBit = RandomRouters * PositionBits;
  localparam int DrawBits = FirstLotBit + Offers > 0 ? FirstLotBit + Offers * LotBits : 1;

  // In one cycle a port has at most two new heads: one that arrived, and one behind a tail that left.
  // flitwave_intermediates relies on this being 2.
  localparam int DrawsPerTerminal = 2;
  localparam int RandomBits = Terminals * DrawsPerTerminal * DrawBits;

  // ---- Geometry

  function automatic logic [CoordinateBits-1:0] coordinate(input logic [PositionBits-1:0] position,
                                                           input int dimension);
    coordinate = CoordinateBits'(position >> dimension * CoordinateBits);
  endfunction

  // Makes any bits the position of a router that exists. Draws are uniform only if they need no change.
  function automatic logic [PositionBits-1:0] within_fabric(input logic [PositionBits-1:0] drawn);
    for (int d = 0; d < Dimensions; d++)
      within_fabric[d*CoordinateBits+:CoordinateBits] =
          CoordinateBits'({1'b0, coordinate(drawn, d)} % (CoordinateBits + 1)'(size(d)));
  endfunction

  // The dimension that dimension-order routing corrects in this step.
  function automatic int dimension_in_step(input int step);
    dimension_in_step = HighFirst ? Dimensions - 1 - step : step;
  endfunction

  // The next hop in dimension order, which on a hypercube is bit fixing. It is 0 if there is no hop to make.
  function automatic logic [PortBits-1:0] port_towards(input logic [PositionBits-1:0] here,
                                                       input logic [PositionBits-1:0] target);
    logic [CoordinateBits-1:0] from, to, nth_port;
    port_towards = '0;
    for (int step = Dimensions - 1; step >= 0; step--) begin
      from = coordinate(here, dimension_in_step(step));
      to = coordinate(target, dimension_in_step(step));
      nth_port = Mesh ? CoordinateBits'(to < from) : to - CoordinateBits'(to > from);
      if (to != from) port_towards = PortBits'(first_port(dimension_in_step(step))) + PortBits'(nth_port);
    end
  endfunction

  // Where the nth port of a dimension leads: {whether it has a link, the router at its far end}.
  function automatic logic [PositionBits:0] neighbour(input logic [PositionBits-1:0] here,
                                                      input int dimension, input int n);
    int from, to;
    from = 32'(coordinate(here, dimension));
    if (Mesh) to = n == 0 ? from + 1 : from - 1;
    else to = n < from ? n : n + 1;
    neighbour = {to >= 0 && to < size(dimension), here};
    neighbour[dimension*CoordinateBits+:CoordinateBits] = CoordinateBits'(to);
  endfunction

endpackage

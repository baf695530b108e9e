// The fabric: a router at each position, and the links between them.
//
// Router x0 + k0*(x1 + k1*...) has the terminals from its number times Terminals on. The ports here are those
// routers' own, so the wires to and from a terminal belong to the terminal.
module flitwave_fabric #(
    localparam int Routers = `FW_ROUTERS,
    localparam int AllTerminals = Routers * fw::Terminals
) (
    input logic clk_i,
    input logic rst_i,

    input logic [Routers*fw::RandomBits-1:0] random_i,

    input  logic [             AllTerminals-1:0] flit_valid_i,
    input  logic [AllTerminals*fw::FlitBits-1:0] flit_i,
    output logic [     AllTerminals*fw::Vcs-1:0] credit_o,

    output logic [             AllTerminals-1:0] flit_valid_o,
    output logic [AllTerminals*fw::FlitBits-1:0] flit_o,
    input  logic [     AllTerminals*fw::Vcs-1:0] credit_i
);
  localparam int Vcs = fw::Vcs;
  localparam int FlitBits = fw::FlitBits;

  // One direction of a port is {credits, valid, flit}.
  localparam int LinkBits = Vcs + 1 + FlitBits;
  (* mem2reg *) logic [LinkBits-1:0] leaving[Routers*fw::Ports];

  function automatic int stride(input int dimension);
    stride = 1;
    for (int d = 0; d < dimension; d++) stride *= fw::size(d);
  endfunction

  function automatic logic [fw::PositionBits-1:0] position_of(input int router);
    position_of = '0;
    for (int d = 0; d < fw::Dimensions; d++)
      position_of[d*fw::CoordinateBits+:fw::CoordinateBits] =
          fw::CoordinateBits'(router / stride(d) % fw::size(d));
  endfunction

  function automatic int router_at(input logic [fw::PositionBits-1:0] position);
    router_at = 0;
    for (int d = 0; d < fw::Dimensions; d++) router_at += 32'(fw::coordinate(position, d)) * stride(d);
  endfunction

  for (genvar r = 0; r < Routers; r++) begin : g_router
    localparam logic [fw::PositionBits-1:0] Position = position_of(r);

    logic [fw::Ports-1:0] valid_in, valid_out;
    logic [fw::Ports*FlitBits-1:0] flit_in, flit_out;
    logic [fw::AllVcs-1:0] credit_in, credit_out;

    flitwave_router u_router (
        .clk_i,
        .rst_i,
        .position_i  (Position),
        .random_i    (random_i[r*fw::RandomBits+:fw::RandomBits]),
        .flit_valid_i(valid_in),
        .flit_i      (flit_in),
        .credit_o    (credit_out),
        .flit_valid_o(valid_out),
        .flit_o      (flit_out),
        .credit_i    (credit_in)
    );

    for (genvar p = 0; p < fw::Ports; p++) begin : g_port
      logic [LinkBits-1:0] arriving;
      assign {credit_in[p*Vcs+:Vcs], valid_in[p], flit_in[p*FlitBits+:FlitBits]} = arriving;
      assign leaving[r*fw::Ports+p] = {credit_out[p*Vcs+:Vcs], valid_out[p], flit_out[p*FlitBits+:FlitBits]};

      if (p < fw::Terminals) begin : g_terminal
        localparam int T = r * fw::Terminals + p;
        assign arriving = {credit_i[T*Vcs+:Vcs], flit_valid_i[T], flit_i[T*FlitBits+:FlitBits]};
        assign {credit_o[T*Vcs+:Vcs], flit_valid_o[T], flit_o[T*FlitBits+:FlitBits]} = leaving[r*fw::Ports+p];
      end else begin : g_neighbour
        localparam int Dimension = fw::dimension_of(p);
        localparam logic [fw::PositionBits:0] Neighbour =
            fw::neighbour(Position, Dimension, p - fw::first_port(Dimension));
        localparam logic [fw::PositionBits-1:0] There = Neighbour[fw::PositionBits-1:0];
        if (Neighbour[fw::PositionBits]) begin : g_linked
          localparam int Source = router_at(There) * fw::Ports + 32'(fw::port_towards(There, Position));
          flitwave_link #(.Width(LinkBits), .Delay(fw::link_delay(Dimension))) u_link (
              .clk_i,
              .rst_i,
              .near_i(leaving[Source]),
              .far_o (arriving)
          );
        end else begin : g_edge
          assign arriving = '0;
        end
      end
    end
  end
endmodule

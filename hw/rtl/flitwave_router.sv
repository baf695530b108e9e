// An input-queued virtual-channel router with credit-based flow control.
//
//   flits -> input buffers -> route -> VC allocation -> switch allocation -> crossbar -> flits
//
// By default a head that is on the wire in cycle t-1 is routed in t, wins a VC in t+1 and the switch in t+2,
// crosses the crossbar in t+3, and is on the next wire in t+4. Every output is a register.
module flitwave_router (
    input logic clk_i,
    input logic rst_i,  // synchronous, active high

    input logic [fw::PositionBits-1:0] position_i,  // this router's coordinates, which never change
    input logic [  fw::RandomBits-1:0] random_i,    // fresh draws in every cycle, for Valiant and UGAL

    // For each port, a flit, and a bit for each VC that returns a credit
    input  logic [             fw::Ports-1:0] flit_valid_i,
    input  logic [fw::Ports*fw::FlitBits-1:0] flit_i,
    output logic [            fw::AllVcs-1:0] credit_o,

    output logic [             fw::Ports-1:0] flit_valid_o,
    output logic [fw::Ports*fw::FlitBits-1:0] flit_o,
    input  logic [            fw::AllVcs-1:0] credit_i
);
  localparam int Ports = fw::Ports;
  localparam int Vcs = fw::Vcs;
  localparam int AllVcs = fw::AllVcs;

  // For each input port
  logic [Ports*fw::HeaderBits-1:0] arriving_header;
  logic [  Ports*fw::PortBits-1:0] arriving_port;
  logic [ Ports*fw::CargoBits-1:0] cargo;
  logic [               Ports-1:0] tail;
  logic [         Ports*Ports-1:0] granted_output;
  logic [           Ports*Vcs-1:0] granted_output_vc;

  // For each input VC
  logic [AllVcs-1:0] new_head, speculates, pop;
  logic [AllVcs*Ports-1:0] route_port, port, routed_port;
  logic [AllVcs*Vcs-1:0] route_vcs, allowed_vcs, vc_grant, ready_vc;
  logic [AllVcs*fw::HeaderBits-1:0] header;
  logic [  AllVcs*fw::PortBits-1:0] early_port;
  logic [   AllVcs*fw::ViaBits-1:0] route_via;
  logic [ AllVcs*fw::CountBits-1:0] packet_flits;

  // For each output VC, or port
  logic [AllVcs-1:0] free, has_credit, acquired, spent;
  logic [    AllVcs*fw::CountBits-1:0] credits;
  logic [Ports*fw::CongestionBits-1:0] congestion;

  for (genvar p = 0; p < Ports; p++) begin : g_input
    assign arriving_header[p*fw::HeaderBits+:fw::HeaderBits] = flit_i[p*fw::FlitBits+:fw::HeaderBits];
    assign tail[p] = cargo[p*fw::CargoBits+fw::TailBit];

    flitwave_input_buffers #(.Depth(fw::depth(p)), .FromTerminal(p < fw::Terminals)) u_input_buffers (
        .clk_i,
        .rst_i,
        .flit_valid_i   (flit_valid_i[p]),
        .flit_i         (flit_i[p*fw::FlitBits+:fw::FlitBits]),
        .credit_o       (credit_o[p*Vcs+:Vcs]),
        .arriving_port_i(arriving_port[p*fw::PortBits+:fw::PortBits]),
        .new_head_o     (new_head[p*Vcs+:Vcs]),
        .header_o       (header[p*Vcs*fw::HeaderBits+:Vcs*fw::HeaderBits]),
        .early_port_o   (early_port[p*Vcs*fw::PortBits+:Vcs*fw::PortBits]),
        .route_port_i   (route_port[p*Vcs*Ports+:Vcs*Ports]),
        .route_vcs_i    (route_vcs[p*Vcs*Vcs+:Vcs*Vcs]),
        .route_via_i    (route_via[p*Vcs*fw::ViaBits+:Vcs*fw::ViaBits]),
        .port_o         (port[p*Vcs*Ports+:Vcs*Ports]),
        .allowed_vcs_o  (allowed_vcs[p*Vcs*Vcs+:Vcs*Vcs]),
        .vc_grant_i     (vc_grant[p*Vcs*Vcs+:Vcs*Vcs]),
        .ready_vc_o     (ready_vc[p*Vcs*Vcs+:Vcs*Vcs]),
        .pop_i          (pop[p*Vcs+:Vcs]),
        .cargo_o        (cargo[p*fw::CargoBits+:fw::CargoBits]),
        .routed_port_o  (routed_port[p*Vcs*Ports+:Vcs*Ports]),
        .packet_flits_o (packet_flits[p*Vcs*fw::CountBits+:Vcs*fw::CountBits])
    );
  end

  flitwave_routing_unit u_routing_unit (
      .position_i,
      .random_i,
      .congestion_i     (congestion),
      .arriving_header_i(arriving_header),
      .arriving_port_o  (arriving_port),
      .new_head_i       (new_head),
      .header_i         (header),
      .early_port_i     (early_port),
      .packet_flits_i   (packet_flits),
      .port_o           (route_port),
      .vcs_o            (route_vcs),
      .via_o            (route_via)
  );

  flitwave_vc_allocator u_vc_allocator (
      .clk_i,
      .rst_i,
      .port_i             (port),
      .allowed_vcs_i      (allowed_vcs),
      .grant_o            (vc_grant),
      .speculates_o       (speculates),
      .output_free_i      (free),
      .output_has_credit_i(has_credit),
      .output_acquired_o  (acquired)
  );

  flitwave_switch_allocator u_switch_allocator (
      .clk_i,
      .rst_i,
      .port_i             (port),
      .ready_vc_i         (ready_vc),
      .speculates_i       (speculates),
      .vc_grant_i         (vc_grant),
      .pop_o              (pop),
      .output_has_credit_i(has_credit),
      .output_o           (granted_output),
      .output_vc_o        (granted_output_vc)
  );

  flitwave_crossbar u_crossbar (
      .clk_i,
      .rst_i,
      .cargo_i    (cargo),
      .output_i   (granted_output),
      .output_vc_i(granted_output_vc),
      .flit_valid_o,
      .flit_o
  );

  flitwave_credit_counters u_credit_counters (
      .clk_i,
      .rst_i,
      .output_i    (granted_output),
      .output_vc_i (granted_output_vc),
      .tail_i      (tail),
      .credit_i,
      .acquired_i  (acquired),
      .free_o      (free),
      .has_credit_o(has_credit),
      .spent_o     (spent),
      .credits_o   (credits)
  );

  if (fw::Ugal) begin : g_adaptive
    flitwave_congestion_meter u_congestion_meter (
        .clk_i,
        .rst_i,
        .routed_port_i (routed_port),
        .packet_flits_i(packet_flits),
        .spent_i       (spent),
        .credits_i     (credits),
        .congestion_o  (congestion)
    );
  end else begin : g_oblivious
    logic unused_load;
    assign unused_load = ^{routed_port, spent, credits};
    assign congestion  = '0;
  end
endmodule

// The input buffers of one port. A flit on the wire in one cycle can be used in the next. It leaves in the
// cycle in which it wins the switch, and its credit is on the wire in the cycle after.
//
// Vectors marked * have a field for each VC. Ports and VCs within them are one-hot, or masks.
module flitwave_input_buffers #(
    parameter int Depth = 4,
    parameter bit FromTerminal = 1'b0
) (
    input logic clk_i,
    input logic rst_i,

    // The link
    input  logic                    flit_valid_i,
    input  logic [fw::FlitBits-1:0] flit_i,
    output logic [     fw::Vcs-1:0] credit_o,

    // The routing unit
    input  logic [          fw::PortBits-1:0] arriving_port_i,  // the lookahead route of flit_i
    output logic [               fw::Vcs-1:0] new_head_o,       // * a head is to be routed
    output logic [fw::Vcs*fw::HeaderBits-1:0] header_o,         // *
    output logic [  fw::Vcs*fw::PortBits-1:0] early_port_o,     // * its lookahead route, in binary
    input  logic [     fw::Vcs*fw::Ports-1:0] route_port_i,     // *
    input  logic [       fw::Vcs*fw::Vcs-1:0] route_vcs_i,      // *
    input  logic [   fw::Vcs*fw::ViaBits-1:0] route_via_i,      // *

    // The allocators
    output logic [fw::Vcs*fw::Ports-1:0] port_o,         // * where the packet is going
    output logic [  fw::Vcs*fw::Vcs-1:0] allowed_vcs_o,  // * zero unless a head wants a VC
    input  logic [  fw::Vcs*fw::Vcs-1:0] vc_grant_i,     // *
    output logic [  fw::Vcs*fw::Vcs-1:0] ready_vc_o,     // * zero unless a flit is here and has a VC
    input  logic [          fw::Vcs-1:0] pop_i,          // the VC that won the switch

    // The crossbar
    output logic [fw::CargoBits-1:0] cargo_o,

    // The congestion meter
    output logic [    fw::Vcs*fw::Ports-1:0] routed_port_o,  // * zero unless routed in an earlier cycle
    output logic [fw::Vcs*fw::CountBits-1:0] packet_flits_o  // * of the front packet, that are here
);
  logic [fw::Vcs*fw::CargoBits-1:0] fronts;

  for (genvar v = 0; v < fw::Vcs; v++) begin : g_vc
    flitwave_input_vc #(.Depth(Depth), .FromTerminal(FromTerminal)) u_vc (
        .clk_i,
        .rst_i,
        .push_i        (flit_valid_i && flit_i[fw::CargoBits+:fw::VcBits] == fw::VcBits'(v)),
        .cargo_i       (flit_i[fw::CargoBits-1:0]),
        .arriving_port_i,
        .new_head_o    (new_head_o[v]),
        .header_o      (header_o[v*fw::HeaderBits+:fw::HeaderBits]),
        .early_port_o  (early_port_o[v*fw::PortBits+:fw::PortBits]),
        .route_port_i  (route_port_i[v*fw::Ports+:fw::Ports]),
        .route_vcs_i   (route_vcs_i[v*fw::Vcs+:fw::Vcs]),
        .route_via_i   (route_via_i[v*fw::ViaBits+:fw::ViaBits]),
        .port_o        (port_o[v*fw::Ports+:fw::Ports]),
        .allowed_vcs_o (allowed_vcs_o[v*fw::Vcs+:fw::Vcs]),
        .vc_grant_i    (vc_grant_i[v*fw::Vcs+:fw::Vcs]),
        .ready_vc_o    (ready_vc_o[v*fw::Vcs+:fw::Vcs]),
        .pop_i         (pop_i[v]),
        .cargo_o       (fronts[v*fw::CargoBits+:fw::CargoBits]),
        .routed_port_o (routed_port_o[v*fw::Ports+:fw::Ports]),
        .packet_flits_o(packet_flits_o[v*fw::CountBits+:fw::CountBits])
    );
  end

  flitwave_select #(.N(fw::Vcs), .Width(fw::CargoBits)) u_read (
      .select_i(pop_i),
      .fields_i(fronts),
      .field_o (cargo_o)
  );

  always_ff @(posedge clk_i) credit_o <= rst_i ? '0 : pop_i;
endmodule

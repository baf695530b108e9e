// One input VC: a flit queue and its state machine. It is idle until its head is routed, routed until it wins
// an output VC, and then active until its tail leaves.
//
// Each stage normally works from what the last one registered. With Lookahead the route, and with
// SameCycleAllocation the output VC, is passed straight on. The ports are those of flitwave_input_buffers.
module flitwave_input_vc #(
    parameter int Depth = 4,
    parameter bit FromTerminal = 1'b0
) (
    input logic clk_i,
    input logic rst_i,

    input logic                     push_i,
    input logic [fw::CargoBits-1:0] cargo_i,
    input logic [ fw::PortBits-1:0] arriving_port_i,

    output logic                      new_head_o,
    output logic [fw::HeaderBits-1:0] header_o,
    output logic [  fw::PortBits-1:0] early_port_o,
    input  logic [     fw::Ports-1:0] route_port_i,
    input  logic [       fw::Vcs-1:0] route_vcs_i,
    input  logic [   fw::ViaBits-1:0] route_via_i,

    output logic [fw::Ports-1:0] port_o,
    output logic [  fw::Vcs-1:0] allowed_vcs_o,
    input  logic [  fw::Vcs-1:0] vc_grant_i,
    output logic [  fw::Vcs-1:0] ready_vc_o,

    input  logic                     pop_i,
    output logic [fw::CargoBits-1:0] cargo_o,

    output logic [    fw::Ports-1:0] routed_port_o,
    output logic [fw::CountBits-1:0] packet_flits_o
);
  // A source that draws an intermediate cannot know its port until the head is at the front.
  localparam bit StoresPort = fw::Lookahead && !(FromTerminal && fw::TwoPhase);

  logic [fw::CargoBits-1:0] front;
  logic [fw::CountBits-1:0] count;
  logic tail_leaves;

  flitwave_fifo #(.Width(fw::PortBits + fw::CargoBits), .Depth(Depth)) u_fifo (
      .clk_i,
      .rst_i,
      .push_i,
      .entry_i({arriving_port_i & {fw::PortBits{StoresPort}}, cargo_i}),
      .pop_i,
      .front_o({early_port_o, front}),
      .count_o(count)
  );

  assign header_o    = front[fw::HeaderBits-1:0];
  assign tail_leaves = pop_i && front[fw::TailBit];

  // ---- The state machine

  logic routed_q, active_q;
  logic [fw::Ports-1:0] port_q;
  logic [fw::Vcs-1:0] allowed_q, vc_q;
  logic bypasses_route;

  assign new_head_o     = count != 0 && !routed_q && !active_q;
  assign bypasses_route = fw::Lookahead && !routed_q && !active_q;
  assign port_o         = bypasses_route ? route_port_i : port_q;
  assign allowed_vcs_o  = routed_q ? allowed_q : (fw::Lookahead && new_head_o ? route_vcs_i : '0);
  assign ready_vc_o     = active_q && count != 0 ? vc_q : (fw::SameCycleAllocation ? vc_grant_i : '0);
  assign routed_port_o  = routed_q || active_q ? port_q : '0;

  always_ff @(posedge clk_i) begin
    routed_q <= !rst_i && (routed_q || new_head_o) && vc_grant_i == 0;
    active_q <= !rst_i && (active_q || vc_grant_i != 0) && !tail_leaves;
    if (new_head_o) {port_q, allowed_q} <= {route_port_i, route_vcs_i};
    if (!active_q) vc_q <= vc_grant_i;
  end

  // ---- The head leaves with the intermediate that routing gave it, or took from it

  if (fw::TwoPhase) begin : g_rewrite
    logic [fw::ViaBits-1:0] via;
    if (FromTerminal) begin : g_drawn
      logic [fw::ViaBits-1:0] via_q;
      always_ff @(posedge clk_i) if (new_head_o) via_q <= route_via_i;
      assign via = bypasses_route ? route_via_i : via_q;
    end else begin : g_carried
      assign via = route_via_i;  // it follows from the header alone, so it holds while the head waits
    end
    always_comb begin
      cargo_o = front;
      if (front[fw::HeadBit]) cargo_o[fw::AddressBits+:fw::ViaBits] = via;
    end
  end else begin : g_unchanged
    logic unused_via;
    assign unused_via = ^route_via_i;
    assign cargo_o = front;
  end

  // ---- For UGAL, how many flits of the front packet are here

  if (fw::Ugal) begin : g_packet_flits
    logic [Depth-1:0] tails_q, tails;  // bit n: the nth flit from the front is a tail
    assign tails = tails_q | (Depth'(push_i && cargo_i[fw::TailBit]) << count);
    always_ff @(posedge clk_i) tails_q <= rst_i ? '0 : tails >> pop_i;
    always_comb begin
      packet_flits_o = count;
      for (int n = Depth - 1; n >= 0; n--) if (tails_q[n]) packet_flits_o = fw::CountBits'(n + 1);
    end
  end else begin : g_unmetered
    assign packet_flits_o = '0;
  end
endmodule

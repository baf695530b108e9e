// Properties of the router, among neighbours that do anything which their credits allow. prove.sh picks the
// assertions by their labels. Those on overflow are joined by the two in flitwave_fifo.
module router_proof (
    input logic clk_i,
    input logic [fw::PositionBits-1:0] position_i,
    input logic [fw::RandomBits-1:0] random_i,
    input logic [fw::Ports-1:0] offers_flit,
    input logic [fw::Ports*fw::FlitBits-1:0] flit_i,
    input logic [fw::AllVcs-1:0] offers_credit
);
  localparam int Ports = fw::Ports;
  localparam int Vcs = fw::Vcs;
  localparam int AllVcs = fw::AllVcs;
  localparam int Bits = fw::CountBits + 1;

  logic rst_i = 1'b1;
  always_ff @(posedge clk_i) rst_i <= 1'b0;

  logic [Ports-1:0] flit_valid_i, flit_valid_o;
  logic [Ports*fw::FlitBits-1:0] flit_o;
  logic [AllVcs-1:0] credit_i, credit_o, arrives;

  flitwave_router dut (.*);

  // Yosys joins these to the router's own signals when it flattens the design.
  (* hierconn *) wire [AllVcs-1:0] \dut.pop , \dut.spent ;
  (* hierconn *) wire [AllVcs*fw::CountBits-1:0] \dut.credits ;
  (* hierconn *) wire [AllVcs*Vcs-1:0] \dut.vc_grant ;
  (* hierconn *) wire [AllVcs*Ports-1:0] \dut.port ;
  (* hierconn *) wire [Ports*Ports-1:0] \dut.granted_output ;

  function automatic logic one_hot_or_zero(input logic [AllVcs-1:0] bits);
    one_hot_or_zero = (bits & (bits - 1'b1)) == 0;
  endfunction

  logic [AllVcs-1:0] fits, input_conserves, output_conserves, vc_is_matched;
  logic [Ports-1:0] port_is_matched;

  // These blocks have the names of the router's scopes, to reach the state of each input VC.
  logic [AllVcs*fw::CountBits-1:0] counts;
  logic [AllVcs-1:0] state_is_sound, has_its_head;
  for (genvar p = 0; p < Ports; p++) begin : \dut.g_input 
    for (genvar v = 0; v < Vcs; v++) begin : \u_input_buffers.g_vc 
      (* hierconn *) wire [fw::CountBits-1:0] \u_vc.count ;
      (* hierconn *) wire [Ports-1:0] \u_vc.port_q ;
      (* hierconn *) wire [Vcs-1:0] \u_vc.vc_q ;
      (* hierconn *) wire \u_vc.routed_q , \u_vc.active_q ;
      assign counts[(p*Vcs+v)*fw::CountBits+:fw::CountBits] = \u_vc.count ;
      assign state_is_sound[p*Vcs+v] =
          \u_vc.active_q ? !\u_vc.routed_q && one_hot_or_zero(\u_vc.port_q ) && one_hot_or_zero(\u_vc.vc_q ) :
          !\u_vc.routed_q || one_hot_or_zero(\u_vc.port_q );
      assign has_its_head[p*Vcs+v] = !\u_vc.routed_q || \u_vc.count != 0;
    end
  end

  for (genvar i = 0; i < AllVcs; i++) begin : g_vc
    localparam int P = i / Vcs;
    localparam int V = i % Vcs;
    localparam int Depth = fw::depth(P);

    logic [Bits-1:0] upstream_credits, held_downstream;
    logic [1:0] in_crossbar;
    logic [AllVcs-1:0] winners;  // the input VCs that are granted this output VC
    logic leaves;

    assign arrives[i] =
        offers_flit[P] && flit_i[P*fw::FlitBits+fw::CargoBits+:fw::VcBits] == V && upstream_credits != 0;
    assign leaves = flit_valid_o[P] && flit_o[P*fw::FlitBits+fw::CargoBits+:fw::VcBits] == V;
    assign credit_i[i] = offers_credit[i] && held_downstream != 0;
    always_comb
      for (int j = 0; j < AllVcs; j++) winners[j] = \dut.port [j*Ports+P] && \dut.vc_grant [j*Vcs+V];

    always_ff @(posedge clk_i) begin
      upstream_credits <= rst_i ? Depth : upstream_credits - arrives[i] + credit_o[i];
      in_crossbar <= rst_i ? 0 : {in_crossbar[0], \dut.spent [i]};
      held_downstream <= rst_i ? 0 : held_downstream + leaves - credit_i[i];
    end

    assign fits[i] = held_downstream <= Depth;
    assign input_conserves[i] =
        upstream_credits + counts[i*fw::CountBits+:fw::CountBits] + credit_o[i] == Depth;
    assign output_conserves[i] = \dut.credits [i*fw::CountBits+:fw::CountBits] +
        in_crossbar[0] + in_crossbar[1] + held_downstream == Depth;
    assign vc_is_matched[i] = one_hot_or_zero(\dut.vc_grant [i*Vcs+:Vcs]) && one_hot_or_zero(winners);
  end

  for (genvar p = 0; p < Ports; p++) begin : g_port
    logic [Ports-1:0] sources;
    always_comb for (int j = 0; j < Ports; j++) sources[j] = \dut.granted_output [j*Ports+p];
    assign flit_valid_i[p] = |arrives[p*Vcs+:Vcs];
    assign port_is_matched[p] = one_hot_or_zero(\dut.pop [p*Vcs+:Vcs]) &&
        one_hot_or_zero(\dut.granted_output [p*Ports+:Ports]) && one_hot_or_zero(sources);
  end

  always_comb
    if (!rst_i) begin
      no_overflow_downstream : assert (&fits);
      credits_conserved_at_inputs : assert (&input_conserves && &has_its_head);
      credits_conserved_at_outputs : assert (&output_conserves);
      one_hot_state : assert (&state_is_sound);
      one_hot_vc_grants : assert (&vc_is_matched);
      one_hot_switch_grants : assert (&port_is_matched);
    end
endmodule

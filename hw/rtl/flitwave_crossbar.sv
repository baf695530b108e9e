// The crossbar. A flit that wins the switch in cycle t is registered at its input, crosses in t+1, and is on
// the wire in t+2.
module flitwave_crossbar (
    input logic clk_i,
    input logic rst_i,

    // For each input, in the cycle of its grant
    input logic [fw::Ports*fw::CargoBits-1:0] cargo_i,
    input logic [    fw::Ports*fw::Ports-1:0] output_i,
    input logic [      fw::Ports*fw::Vcs-1:0] output_vc_i,

    // For each output
    output logic [             fw::Ports-1:0] flit_valid_o,
    output logic [fw::Ports*fw::FlitBits-1:0] flit_o
);
  localparam int Ports = fw::Ports;

  function automatic logic [fw::VcBits-1:0] binary(input logic [fw::Vcs-1:0] one_hot);
    binary = '0;
    for (int v = 0; v < fw::Vcs; v++) binary |= {fw::VcBits{one_hot[v]}} & fw::VcBits'(v);
  endfunction

  logic [Ports*fw::FlitBits-1:0] flits_q, crossed;
  logic [Ports*Ports-1:0] output_q;

  always_ff @(posedge clk_i) begin
    output_q <= rst_i ? '0 : output_i;
    for (int p = 0; p < Ports; p++)
      flits_q[p*fw::FlitBits+:fw::FlitBits] <=
          {binary(output_vc_i[p*fw::Vcs+:fw::Vcs]), cargo_i[p*fw::CargoBits+:fw::CargoBits]};
    flit_o <= crossed;
  end

  for (genvar o = 0; o < Ports; o++) begin : g_output
    logic [Ports-1:0] source;
    always_comb for (int p = 0; p < Ports; p++) source[p] = output_q[p*Ports+o];

    flitwave_select #(.N(Ports), .Width(fw::FlitBits)) u_column (
        .select_i(source),
        .fields_i(flits_q),
        .field_o (crossed[o*fw::FlitBits+:fw::FlitBits])
    );
    always_ff @(posedge clk_i) flit_valid_o[o] <= !rst_i && |source;
  end
endmodule

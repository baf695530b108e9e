// The sender's view of the buffers downstream: for each output VC, its credits and whether it is free.
// A credit on the wire in one cycle can be spent in the next. A VC is free again once a tail has left.
module flitwave_credit_counters (
    input logic clk_i,
    input logic rst_i,

    // For each input port: where its flit goes in this cycle
    input logic [fw::Ports*fw::Ports-1:0] output_i,
    input logic [  fw::Ports*fw::Vcs-1:0] output_vc_i,
    input logic [          fw::Ports-1:0] tail_i,

    // For each output VC
    input  logic [              fw::AllVcs-1:0] credit_i,
    input  logic [              fw::AllVcs-1:0] acquired_i,
    output logic [              fw::AllVcs-1:0] free_o,
    output logic [              fw::AllVcs-1:0] has_credit_o,
    output logic [              fw::AllVcs-1:0] spent_o,
    output logic [fw::AllVcs*fw::CountBits-1:0] credits_o
);
  localparam int Vcs = fw::Vcs;

  logic [fw::AllVcs-1:0] released;

  always_comb begin
    spent_o  = '0;
    released = '0;
    for (int p = 0; p < fw::Ports; p++)
      for (int o = 0; o < fw::Ports; o++) begin
        spent_o[o*Vcs+:Vcs] |= {Vcs{output_i[p*fw::Ports+o]}} & output_vc_i[p*Vcs+:Vcs];
        released[o*Vcs+:Vcs] |= {Vcs{output_i[p*fw::Ports+o] && tail_i[p]}} & output_vc_i[p*Vcs+:Vcs];
      end
  end

  always_ff @(posedge clk_i) free_o <= rst_i ? '1 : free_o & ~acquired_i | released;

  for (genvar i = 0; i < fw::AllVcs; i++) begin : g_vc
    localparam int Depth = fw::depth(i / Vcs);
    localparam int Bits = fw::bits_to_index(Depth + 1);
    logic [Bits-1:0] credits_q;

    always_ff @(posedge clk_i)
      if (rst_i) credits_q <= Bits'(Depth);
      else if (credit_i[i] != spent_o[i]) credits_q <= credit_i[i] ? credits_q + 1'b1 : credits_q - 1'b1;

    assign has_credit_o[i] = credits_q != 0;
    assign credits_o[i*fw::CountBits+:fw::CountBits] = fw::CountBits'(credits_q);
  end
endmodule

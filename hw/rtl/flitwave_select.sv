// A multiplexer with a one-hot select. It gives zero if nothing is selected.
module flitwave_select #(
    parameter int N = 4,
    parameter int Width = 8
) (
    input  logic [      N-1:0] select_i,
    input  logic [N*Width-1:0] fields_i,
    output logic [  Width-1:0] field_o
);
  always_comb begin
    field_o = '0;
    for (int i = 0; i < N; i++) field_o |= {Width{select_i[i]}} & fields_i[i*Width+:Width];
  end
endmodule

// Drives the fabric with vectors from the model, and checks each terminal's outputs in every cycle.
//
// A line of vectors.txt is a letter, a terminal and a value in hexadecimal. What no line gives is zero.
//
//   f, c, r   a flit, credits and random draws that go in before the next rising edge
//   F, C      a flit and credits that must come out after it
//   e         that edge; its number is the model's cycle, which skips ahead while the fabric is empty
module flitwave_testbench;
  localparam int Routers = `FW_ROUTERS;
  localparam int AllTerminals = Routers * fw::Terminals;
  localparam int FlitBits = fw::FlitBits;
  localparam int Vcs = fw::Vcs;
  localparam int RandomBits = fw::DrawsPerTerminal * fw::DrawBits;

  logic clk_i, rst_i;
  logic [AllTerminals*RandomBits-1:0] random_i, next_random;
  logic [AllTerminals-1:0] flit_valid_i, flit_valid_o, next_valid, expected_valid;
  logic [AllTerminals*FlitBits-1:0] flit_i, flit_o, next_flit, expected_flit;
  logic [AllTerminals*Vcs-1:0] credit_i, credit_o, next_credit, expected_credit;
  int flits_checked;

  flitwave_fabric u_fabric (.*);

  task automatic clock_edge();
    {random_i, flit_valid_i, flit_i, credit_i} = {next_random, next_valid, next_flit, next_credit};
    #1 clk_i = 1'b1;
    #1 clk_i = 1'b0;
  endtask

  task automatic clear_vectors();
    for (int t = 0; t < AllTerminals; t++) begin
      next_random[t*RandomBits+:RandomBits] = '0;
      next_flit[t*FlitBits+:FlitBits] = '0;
      {next_credit[t*Vcs+:Vcs], expected_credit[t*Vcs+:Vcs], next_valid[t], expected_valid[t]} = '0;
    end
  endtask

  task automatic check_outputs(input longint cycle);
    for (int t = 0; t < AllTerminals; t++) begin
      if (credit_o[t*Vcs+:Vcs] !== expected_credit[t*Vcs+:Vcs])
        $fatal(1, "FAIL: cycle %0d, terminal %0d: credits %b, expected %b", cycle, t, credit_o[t*Vcs+:Vcs],
               expected_credit[t*Vcs+:Vcs]);
      if (flit_valid_o[t] !== expected_valid[t])
        $fatal(1, "FAIL: cycle %0d, terminal %0d: valid %b, expected %b", cycle, t, flit_valid_o[t],
               expected_valid[t]);
      if (expected_valid[t] && flit_o[t*FlitBits+:FlitBits] !== expected_flit[t*FlitBits+:FlitBits])
        $fatal(1, "FAIL: cycle %0d, terminal %0d: flit %h, expected %h", cycle, t,
               flit_o[t*FlitBits+:FlitBits], expected_flit[t*FlitBits+:FlitBits]);
      flits_checked += int'(expected_valid[t]);
    end
  endtask

  initial begin
    int file;
    byte kind;
    longint number;
    logic [(FlitBits > RandomBits ? FlitBits : RandomBits)+Vcs-1:0] value;

    file = $fopen("vectors.txt", "r");
    if (file == 0) $fatal(1, "FAIL: there is no vectors.txt in this folder");
    flits_checked = 0;
    clear_vectors();
    {clk_i, rst_i} = 2'b01;
    clock_edge();
    rst_i = 1'b0;

    while ($fscanf(file, " %c %d %h", kind, number, value) == 3)
      case (kind)
        "f": {next_valid[int'(number)], next_flit[int'(number)*FlitBits+:FlitBits]} =
                 {1'b1, FlitBits'(value)};
        "c": next_credit[int'(number)*Vcs+:Vcs] = Vcs'(value);
        "r": next_random[int'(number)*RandomBits+:RandomBits] = RandomBits'(value);
        "F": {expected_valid[int'(number)], expected_flit[int'(number)*FlitBits+:FlitBits]} =
                 {1'b1, FlitBits'(value)};
        "C": expected_credit[int'(number)*Vcs+:Vcs] = Vcs'(value);
        "e": begin
          clock_edge();
          check_outputs(number);
          clear_vectors();
        end
        default: $fatal(1, "FAIL: vectors.txt has a line %c %0d %h", kind, number, value);
      endcase

    if (!$feof(file)) $fatal(1, "FAIL: vectors.txt has a line that cannot be read");
    if (flits_checked == 0) $fatal(1, "FAIL: the vectors hold no flit to check");
    $display("PASS: %0d flits", flits_checked);
    $finish;
  end
endmodule

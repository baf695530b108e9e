// Sends each packet back to its source on the VC that it came by, with 1 added to each flit's data.
// A flit waits in one queue for at least a cycle, and its credit goes back when it leaves.
module echo_endpoint #(
    parameter VCS = 2,
    parameter CREDITS = 8  // per VC, each way
) (
    input clk,
    input rst,
    input stall,

    input         rx_valid,
    input  [1:0]  rx_kind,
    input  [5:0]  rx_vc,
    input  [31:0] rx_destination,
    input  [31:0] rx_source,
    input  [15:0] rx_length,
    input  [31:0] rx_tag,
    input  [63:0] rx_data,
    output [63:0] rx_credit,

    output        tx_valid,
    output [1:0]  tx_kind,
    output [5:0]  tx_vc,
    output [31:0] tx_destination,
    output [31:0] tx_source,
    output [15:0] tx_length,
    output [31:0] tx_tag,
    output [63:0] tx_data,
    input  [63:0] tx_credit
);
  localparam INDEX_BITS = $clog2(VCS * CREDITS);

  reg [183:0] queue[0:(1 << INDEX_BITS) - 1];
  reg [INDEX_BITS:0] front, back;
  reg stalled;
  wire [63:0] has_credit;

  assign {tx_kind, tx_vc, tx_destination, tx_source, tx_length, tx_tag, tx_data} = queue[front[INDEX_BITS-1:0]];
  assign tx_valid = front != back && has_credit[tx_vc] && !stalled;
  assign rx_credit = {63'd0, tx_valid} << tx_vc;

  always @(posedge clk) begin
    stalled <= stall;
    if (rst) begin
      front <= 0;
      back <= 0;
    end else begin
      if (tx_valid) front <= front + 1;
      if (rx_valid) begin
        queue[back[INDEX_BITS-1:0]] <=
            {rx_kind, rx_vc, rx_source, rx_destination, rx_length, rx_tag, rx_data + 64'd1};
        back <= back + 1;
      end
    end
  end

  assign has_credit[63:VCS] = 0;
  wire unused = |tx_credit[63:VCS];
  for (genvar vc = 0; vc < VCS; vc = vc + 1) begin : counter
    reg [15:0] credits;
    wire spent = tx_valid && tx_vc == vc;
    assign has_credit[vc] = credits != 0;
    always @(posedge clk) credits <= rst ? CREDITS : credits + {15'd0, tx_credit[vc]} - {15'd0, spent};
  end
endmodule

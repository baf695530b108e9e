# For OpenSTA. Prints the shortest clock period, the mean slew, and each pin on the critical path.
proc measure {} {
  read_liberty cells.lib
  read_verilog netlist.v
  link_design flitwave_router
  create_clock -name clock -period 1 [get_ports clk_i]
  # The position never changes, so it is left without a time of arrival.
  set_input_delay 0 -clock clock [get_ports {rst_i random_i* flit_valid_i* flit_i* credit_i*}]
  set_output_delay 0 -clock clock [all_outputs]

  set worst [lindex [find_timing_paths -sort_by_slack] 0]
  puts "period [expr {([[get_clocks clock] period] - [$worst slack]) * 1e9}]"
  foreach pin [lreverse [[$worst path] pins]] { puts "through [get_full_name $pin]" }

  set total 0
  set edges 0
  foreach pin [get_pins *] {
    if {![$pin is_driver]} continue
    foreach edge {rise fall} {
      set total [expr {$total + [[lindex [$pin vertices] 0] slew $edge max]}]
      incr edges
    }
  }
  puts "slew [expr {$total / $edges * 1e9}]"
}

# OpenSTA would otherwise go on after an error, and exit with 0.
if {[catch measure failure]} {
  puts "Error: $failure"
  exit 1
}

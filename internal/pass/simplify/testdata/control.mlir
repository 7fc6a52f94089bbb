// ----- invariants leave a loop, and unused state goes
func.func public @main(%arg0: tensor<3xf32>, %arg1: tensor<3xf32>, %arg2: tensor<i32>) -> (tensor<3xf32>) {
  %c = stablehlo.constant dense<0> : tensor<i32>
  %0:6 = stablehlo.while(%iterArg = %arg2, %iterArg_0 = %arg1, %iterArg_1 = %arg0, %iterArg_2 = %c, %iterArg_3 = %arg0, %iterArg_4 = %arg1) : tensor<i32>, tensor<3xf32>, tensor<3xf32>, tensor<i32>, tensor<3xf32>, tensor<3xf32>
  cond {
    %c_5 = stablehlo.constant dense<5> : tensor<i32>
    %1 = stablehlo.minimum %iterArg, %c_5 : tensor<i32>
    %2 = stablehlo.convert %iterArg_2 : tensor<i32>
    %3 = stablehlo.compare LT, %2, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %3 : tensor<i1>
  } do {
    %c_5 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.add %iterArg_2, %c_5 : tensor<i32>
    %2 = stablehlo.exponential %iterArg_0 : tensor<3xf32>
    %3 = stablehlo.multiply %iterArg_3, %2 : tensor<3xf32>
    %4 = stablehlo.add %3, %iterArg_1 : tensor<3xf32>
    %5 = stablehlo.sine %iterArg_4 : tensor<3xf32>
    stablehlo.return %iterArg, %iterArg_0, %iterArg_1, %1, %4, %5 : tensor<i32>, tensor<3xf32>, tensor<3xf32>, tensor<i32>, tensor<3xf32>, tensor<3xf32>
  }
  return %0#4 : tensor<3xf32>
}

// ----- counters merge, and their range removes index checks
func.func public @main(%arg0: tensor<20xf32>) -> (tensor<20xf32>) {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%iterArg = %c_0, %iterArg_1 = %c, %iterArg_2 = %arg0) : tensor<i32>, tensor<i32>, tensor<20xf32>
  cond {
    %c_3 = stablehlo.constant dense<19> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1:2 = func.call @closed_call(%iterArg_1, %iterArg_2) : (tensor<i32>, tensor<20xf32>) -> (tensor<i32>, tensor<20xf32>)
    %c_3 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.add %iterArg, %c_3 : tensor<i32>
    stablehlo.return %2, %1#0, %1#1 : tensor<i32>, tensor<i32>, tensor<20xf32>
  }
  return %0#2 : tensor<20xf32>
}
func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<20xf32>) -> (tensor<i32>, tensor<20xf32>) {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.add %arg0, %c : tensor<i32>
  %c_0 = stablehlo.constant dense<1> : tensor<i32>
  %1 = stablehlo.subtract %arg0, %c_0 : tensor<i32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %2 = stablehlo.compare LT, %1, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %3 = stablehlo.convert %1 : tensor<i32>
  %c_2 = stablehlo.constant dense<20> : tensor<i32>
  %4 = stablehlo.add %3, %c_2 : tensor<i32>
  %5 = stablehlo.select %2, %4, %1 : tensor<i1>, tensor<i32>
  %6 = stablehlo.dynamic_slice %arg1, %5, sizes = [1] : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
  %7 = stablehlo.reshape %6 : (tensor<1xf32>) -> tensor<f32>
  %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %8 = stablehlo.multiply %7, %cst : tensor<f32>
  %c_3 = stablehlo.constant dense<0> : tensor<i32>
  %9 = stablehlo.compare LT, %arg0, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %c_4 = stablehlo.constant dense<20> : tensor<i32>
  %10 = stablehlo.add %arg0, %c_4 : tensor<i32>
  %11 = stablehlo.select %9, %10, %arg0 : tensor<i1>, tensor<i32>
  %12 = stablehlo.convert %11 : tensor<i32>
  %13 = stablehlo.broadcast_in_dim %12, dims = [] : (tensor<i32>) -> tensor<1xi32>
  %14 = "stablehlo.scatter"(%arg1, %13, %8) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    stablehlo.return %arg3 : tensor<f32>
  }) : (tensor<20xf32>, tensor<1xi32>, tensor<f32>) -> tensor<20xf32>
  return %0, %14 : tensor<i32>, tensor<20xf32>
}

// ----- a counter that passes the end keeps its check
func.func public @main(%arg0: tensor<20xf32>) -> (tensor<20xf32>) {
  %c = stablehlo.constant dense<0> : tensor<i32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%iterArg = %c_0, %iterArg_1 = %c, %iterArg_2 = %arg0) : tensor<i32>, tensor<i32>, tensor<20xf32>
  cond {
    %c_3 = stablehlo.constant dense<21> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1:2 = func.call @closed_call(%iterArg_1, %iterArg_2) : (tensor<i32>, tensor<20xf32>) -> (tensor<i32>, tensor<20xf32>)
    %c_3 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.add %iterArg, %c_3 : tensor<i32>
    stablehlo.return %2, %1#0, %1#1 : tensor<i32>, tensor<i32>, tensor<20xf32>
  }
  return %0#2 : tensor<20xf32>
}
func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<20xf32>) -> (tensor<i32>, tensor<20xf32>) {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.add %arg0, %c : tensor<i32>
  %1 = stablehlo.slice %arg1 [0:1] : (tensor<20xf32>) -> tensor<1xf32>
  %2 = stablehlo.reshape %1 : (tensor<1xf32>) -> tensor<f32>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %3 = stablehlo.add %2, %cst : tensor<f32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %4 = stablehlo.compare LT, %arg0, %c_0, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %c_1 = stablehlo.constant dense<20> : tensor<i32>
  %5 = stablehlo.add %arg0, %c_1 : tensor<i32>
  %6 = stablehlo.select %4, %5, %arg0 : tensor<i1>, tensor<i32>
  %7 = stablehlo.convert %6 : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %7, dims = [] : (tensor<i32>) -> tensor<1xi32>
  %9 = "stablehlo.scatter"(%arg1, %8, %3) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    stablehlo.return %arg3 : tensor<f32>
  }) : (tensor<20xf32>, tensor<1xi32>, tensor<f32>) -> tensor<20xf32>
  return %0, %9 : tensor<i32>, tensor<20xf32>
}

// ----- a short loop unrolls, and its rotating constants fold
func.func public @main(%arg0: tensor<100xui32>) -> (tensor<100xui32>) {
  %c = stablehlo.constant dense<[13, 15]> : tensor<2xui32>
  %c_0 = stablehlo.constant dense<[17, 29]> : tensor<2xui32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %0:4 = stablehlo.while(%iterArg = %c_1, %iterArg_2 = %arg0, %iterArg_3 = %c, %iterArg_4 = %c_0) : tensor<i32>, tensor<100xui32>, tensor<2xui32>, tensor<2xui32>
  cond {
    %c_5 = stablehlo.constant dense<3> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1:3 = func.call @closed_call(%iterArg_2, %iterArg_3, %iterArg_4) : (tensor<100xui32>, tensor<2xui32>, tensor<2xui32>) -> (tensor<100xui32>, tensor<2xui32>, tensor<2xui32>)
    %c_5 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.add %iterArg, %c_5 : tensor<i32>
    stablehlo.return %2, %1#0, %1#1, %1#2 : tensor<i32>, tensor<100xui32>, tensor<2xui32>, tensor<2xui32>
  }
  return %0#1 : tensor<100xui32>
}
func.func private @closed_call(%arg0: tensor<100xui32>, %arg1: tensor<2xui32>, %arg2: tensor<2xui32>) -> (tensor<100xui32>, tensor<2xui32>, tensor<2xui32>) {
  %0 = stablehlo.slice %arg1 [0:1] : (tensor<2xui32>) -> tensor<1xui32>
  %1 = stablehlo.reshape %0 : (tensor<1xui32>) -> tensor<ui32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [] : (tensor<ui32>) -> tensor<100xui32>
  %3 = stablehlo.shift_left %arg0, %2 : tensor<100xui32>
  %4 = stablehlo.slice %arg1 [0:1] : (tensor<2xui32>) -> tensor<1xui32>
  %5 = stablehlo.reshape %4 : (tensor<1xui32>) -> tensor<ui32>
  %c = stablehlo.constant dense<32> : tensor<ui32>
  %6 = stablehlo.subtract %c, %5 : tensor<ui32>
  %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<ui32>) -> tensor<100xui32>
  %8 = stablehlo.shift_right_logical %arg0, %7 : tensor<100xui32>
  %9 = stablehlo.or %3, %8 : tensor<100xui32>
  return %9, %arg2, %arg1 : tensor<100xui32>, tensor<2xui32>, tensor<2xui32>
}

// ----- a short loop with a product stays
func.func public @main(%arg0: tensor<2x2xf32>) -> (tensor<2x2xf32>) {
  %c = stablehlo.constant dense<0> : tensor<i32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%iterArg = %c_0, %iterArg_1 = %c, %iterArg_2 = %arg0) : tensor<i32>, tensor<i32>, tensor<2x2xf32>
  cond {
    %c_3 = stablehlo.constant dense<2> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_3, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1:2 = func.call @closed_call(%iterArg_1, %iterArg_2) : (tensor<i32>, tensor<2x2xf32>) -> (tensor<i32>, tensor<2x2xf32>)
    %c_3 = stablehlo.constant dense<1> : tensor<i32>
    %2 = stablehlo.add %iterArg, %c_3 : tensor<i32>
    stablehlo.return %2, %1#0, %1#1 : tensor<i32>, tensor<i32>, tensor<2x2xf32>
  }
  return %0#2 : tensor<2x2xf32>
}
func.func private @closed_call(%arg0: tensor<i32>, %arg1: tensor<2x2xf32>) -> (tensor<i32>, tensor<2x2xf32>) {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.add %arg0, %c : tensor<i32>
  %1 = stablehlo.dot_general %arg1, %arg1, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0, %1 : tensor<i32>, tensor<2x2xf32>
}

// ----- a loop that never runs
func.func public @main(%arg0: tensor<2x2xf32>) -> (tensor<2x2xf32>) {
  %c = stablehlo.constant dense<3> : tensor<i32>
  %0:2 = stablehlo.while(%iterArg = %c, %iterArg_0 = %arg0) : tensor<i32>, tensor<2x2xf32>
  cond {
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.compare LT, %iterArg, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %c_1 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.add %iterArg, %c_1 : tensor<i32>
    %2 = stablehlo.dot_general %iterArg_0, %iterArg_0, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    stablehlo.return %1, %2 : tensor<i32>, tensor<2x2xf32>
  }
  return %0#1 : tensor<2x2xf32>
}

// ----- an accumulator from zeros takes scattered sums in place
func.func public @main(%arg0: tensor<3xi32>, %arg1: tensor<3xf32>) -> (tensor<6xf32>) {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %1:5 = stablehlo.while(%iterArg = %arg1, %iterArg_1 = %arg0, %iterArg_2 = %c_0, %iterArg_3 = %c, %iterArg_4 = %0) : tensor<3xf32>, tensor<3xi32>, tensor<i32>, tensor<i32>, tensor<6xf32>
  cond {
    %c_5 = stablehlo.constant dense<4> : tensor<i32>
    %2 = stablehlo.compare LT, %iterArg_2, %c_5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %2 : tensor<i1>
  } do {
    %2:2 = func.call @closed_call(%iterArg, %iterArg_1, %iterArg_3, %iterArg_4) : (tensor<3xf32>, tensor<3xi32>, tensor<i32>, tensor<6xf32>) -> (tensor<i32>, tensor<6xf32>)
    %c_5 = stablehlo.constant dense<1> : tensor<i32>
    %3 = stablehlo.add %iterArg_2, %c_5 : tensor<i32>
    stablehlo.return %iterArg, %iterArg_1, %3, %2#0, %2#1 : tensor<3xf32>, tensor<3xi32>, tensor<i32>, tensor<i32>, tensor<6xf32>
  }
  return %1#4 : tensor<6xf32>
}
func.func private @closed_call(%arg0: tensor<3xf32>, %arg1: tensor<3xi32>, %arg2: tensor<i32>, %arg3: tensor<6xf32>) -> (tensor<i32>, tensor<6xf32>) {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.add %arg2, %c : tensor<i32>
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6xf32>
  %2 = stablehlo.slice %arg3 [0:1] : (tensor<6xf32>) -> tensor<1xf32>
  %3 = stablehlo.reshape %2 : (tensor<1xf32>) -> tensor<f32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<f32>) -> tensor<3xf32>
  %5 = stablehlo.multiply %arg0, %4 : tensor<3xf32>
  %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %6 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3xf32>
  %7 = stablehlo.add %5, %6 : tensor<3xf32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<3xi32>
  %9 = stablehlo.compare LT, %arg1, %8, SIGNED : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
  %c_2 = stablehlo.constant dense<6> : tensor<i32>
  %10 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<3xi32>
  %11 = stablehlo.add %arg1, %10 : tensor<3xi32>
  %12 = stablehlo.select %9, %11, %arg1 : tensor<3xi1>, tensor<3xi32>
  %13 = stablehlo.broadcast_in_dim %12, dims = [0] : (tensor<3xi32>) -> tensor<3x1xi32>
  %14 = "stablehlo.scatter"(%1, %13, %7) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
  ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
    %16 = stablehlo.add %arg4, %arg5 : tensor<f32>
    stablehlo.return %16 : tensor<f32>
  }) : (tensor<6xf32>, tensor<3x1xi32>, tensor<3xf32>) -> tensor<6xf32>
  %15 = stablehlo.add %arg3, %14 : tensor<6xf32>
  return %0, %15 : tensor<i32>, tensor<6xf32>
}

// ----- a branch on a constant
func.func public @main(%arg0: tensor<3xf32>) -> (tensor<3xf32>) {
  %c = stablehlo.constant dense<0> : tensor<i32>
  %c_0 = stablehlo.constant dense<1> : tensor<i32>
  %c_1 = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.clamp %c, %c_0, %c_1 : tensor<i32>
  %1 = "stablehlo.case"(%0) ({
    %2 = stablehlo.sine %arg0 : tensor<3xf32>
    stablehlo.return %2 : tensor<3xf32>
  }, {
    %2 = stablehlo.cosine %arg0 : tensor<3xf32>
    stablehlo.return %2 : tensor<3xf32>
  }, {
    %2 = stablehlo.exponential %arg0 : tensor<3xf32>
    stablehlo.return %2 : tensor<3xf32>
  }) : (tensor<i32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// ----- branches share outer work, and lose unused results
func.func public @main(%arg0: tensor<3xf32>, %arg1: tensor<i1>) -> (tensor<3xf32>) {
  %0 = stablehlo.exponential %arg0 : tensor<3xf32>
  %1 = stablehlo.convert %arg1 : (tensor<i1>) -> tensor<i32>
  %2:2 = "stablehlo.case"(%1) ({
    %4 = stablehlo.negate %arg0 : tensor<3xf32>
    %5 = stablehlo.cosine %arg0 : tensor<3xf32>
    stablehlo.return %4, %5 : tensor<3xf32>, tensor<3xf32>
  }, {
    %4 = stablehlo.exponential %arg0 : tensor<3xf32>
    %5 = stablehlo.sine %arg0 : tensor<3xf32>
    stablehlo.return %4, %5 : tensor<3xf32>, tensor<3xf32>
  }) : (tensor<i32>) -> (tensor<3xf32>, tensor<3xf32>)
  %3 = stablehlo.add %0, %2#0 : tensor<3xf32>
  return %3 : tensor<3xf32>
}

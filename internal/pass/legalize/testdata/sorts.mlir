// ----- sort along the first axis
func.func public @main(%arg0: tensor<9x2xf32>) -> (tensor<9x2xf32>) {
  %0 = call @sort(%arg0) : (tensor<9x2xf32>) -> tensor<9x2xf32>
  return %0 : tensor<9x2xf32>
}
func.func private @sort(%arg0: tensor<9x2xf32>) -> tensor<9x2xf32> {
  %0 = "stablehlo.sort"(%arg0) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.select %1, %cst_0, %arg1 : tensor<i1>, tensor<f32>
    %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_1 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %4 = stablehlo.select %3, %cst_1, %2 : tensor<i1>, tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.select %5, %cst_3, %arg2 : tensor<i1>, tensor<f32>
    %7 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %8 = stablehlo.select %7, %cst_4, %6 : tensor<i1>, tensor<f32>
    %9 = stablehlo.compare LT, %4, %8, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %9 : tensor<i1>
  }) : (tensor<9x2xf32>) -> tensor<9x2xf32>
  return %0 : tensor<9x2xf32>
}

// ----- argsort
func.func public @main(%arg0: tensor<12xbf16>) -> (tensor<12xi32>) {
  %0 = call @argsort(%arg0) : (tensor<12xbf16>) -> tensor<12xi32>
  return %0 : tensor<12xi32>
}
func.func private @argsort(%arg0: tensor<12xbf16>) -> tensor<12xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<12xi32>
  %1:2 = "stablehlo.sort"(%arg0, %0) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%arg1: tensor<bf16>, %arg2: tensor<bf16>, %arg3: tensor<i32>, %arg4: tensor<i32>):
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<bf16>
    %2 = stablehlo.compare EQ, %arg1, %cst, FLOAT : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<bf16>
    %3 = stablehlo.select %2, %cst_0, %arg1 : tensor<i1>, tensor<bf16>
    %4 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    %cst_1 = stablehlo.constant dense<0x7FC0> : tensor<bf16>
    %5 = stablehlo.select %4, %cst_1, %3 : tensor<i1>, tensor<bf16>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<bf16>
    %6 = stablehlo.compare EQ, %arg2, %cst_2, FLOAT : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<bf16>
    %7 = stablehlo.select %6, %cst_3, %arg2 : tensor<i1>, tensor<bf16>
    %8 = stablehlo.compare NE, %arg2, %arg2, FLOAT : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC0> : tensor<bf16>
    %9 = stablehlo.select %8, %cst_4, %7 : tensor<i1>, tensor<bf16>
    %10 = stablehlo.compare LT, %5, %9, TOTALORDER : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    stablehlo.return %10 : tensor<i1>
  }) : (tensor<12xbf16>, tensor<12xi32>) -> (tensor<12xbf16>, tensor<12xi32>)
  return %1#1 : tensor<12xi32>
}

// ----- three keys and a payload
func.func public @main(%arg0: tensor<40xi1>, %arg1: tensor<40xi8>, %arg2: tensor<40xf32>, %arg3: tensor<40xf32>) -> (tensor<40xf32>) {
  %0:4 = "stablehlo.sort"(%arg0, %arg1, %arg2, %arg3) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%arg4: tensor<i1>, %arg5: tensor<i1>, %arg6: tensor<i8>, %arg7: tensor<i8>, %arg8: tensor<f32>, %arg9: tensor<f32>, %arg10: tensor<f32>, %arg11: tensor<f32>):
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %1 = stablehlo.compare EQ, %arg8, %cst, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = stablehlo.select %1, %cst_0, %arg8 : tensor<i1>, tensor<f32>
    %3 = stablehlo.compare NE, %arg8, %arg8, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_1 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %4 = stablehlo.select %3, %cst_1, %2 : tensor<i1>, tensor<f32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %5 = stablehlo.compare EQ, %arg9, %cst_2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.select %5, %cst_3, %arg9 : tensor<i1>, tensor<f32>
    %7 = stablehlo.compare NE, %arg9, %arg9, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
    %8 = stablehlo.select %7, %cst_4, %6 : tensor<i1>, tensor<f32>
    %9 = stablehlo.compare LT, %4, %8, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %10 = stablehlo.compare LT, %arg6, %arg7, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
    %11 = stablehlo.compare EQ, %arg6, %arg7, SIGNED : (tensor<i8>, tensor<i8>) -> tensor<i1>
    %12 = stablehlo.and %11, %9 : tensor<i1>
    %13 = stablehlo.or %10, %12 : tensor<i1>
    %14 = stablehlo.compare LT, %arg4, %arg5, UNSIGNED : (tensor<i1>, tensor<i1>) -> tensor<i1>
    %15 = stablehlo.compare EQ, %arg4, %arg5, UNSIGNED : (tensor<i1>, tensor<i1>) -> tensor<i1>
    %16 = stablehlo.and %15, %13 : tensor<i1>
    %17 = stablehlo.or %14, %16 : tensor<i1>
    stablehlo.return %17 : tensor<i1>
  }) : (tensor<40xi1>, tensor<40xi8>, tensor<40xf32>, tensor<40xf32>) -> (tensor<40xi1>, tensor<40xi8>, tensor<40xf32>, tensor<40xf32>)
  return %0#3 : tensor<40xf32>
}

// ----- top k by selection
func.func public @main(%arg0: tensor<2x16xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>) {
  %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<2x16xf32> -> (tensor<2x2xf32>, tensor<2x2xi32>)
  return %values, %indices : tensor<2x2xf32>, tensor<2x2xi32>
}

// ----- top k by sorting
func.func public @main(%arg0: tensor<2x16xi32>) -> (tensor<2x5xi32>, tensor<2x5xi32>) {
  %values, %indices = chlo.top_k(%arg0, k = 5) : tensor<2x16xi32> -> (tensor<2x5xi32>, tensor<2x5xi32>)
  return %values, %indices : tensor<2x5xi32>, tensor<2x5xi32>
}

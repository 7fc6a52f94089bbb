// ----- small constants fold, and large splats stay views
func.func public @main(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<100x100xf32>, tensor<100xi32>) {
  %0 = stablehlo.iota dim = 0 : tensor<4xf32>
  %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<4xf32>
  %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %3 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %4 = stablehlo.add %2, %3 : tensor<4xf32>
  %5 = stablehlo.multiply %arg0, %4 : tensor<4xf32>
  %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
  %6 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<100x100xf32>
  %7 = stablehlo.sqrt %6 : tensor<100x100xf32>
  %8 = stablehlo.iota dim = 0 : tensor<100xi32>
  %c = stablehlo.constant dense<3> : tensor<i32>
  %9 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<100xi32>
  %10 = stablehlo.multiply %8, %9 : tensor<100xi32>
  return %5, %7, %10 : tensor<4xf32>, tensor<100x100xf32>, tensor<100xi32>
}

// ----- identities, but not x+0 or x*0 on floats, or an inexact reciprocal
func.func public @main(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %1 = stablehlo.multiply %arg0, %0 : tensor<4xf32>
  %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %3 = stablehlo.maximum %2, %1 : tensor<4xf32>
  %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %4 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %5 = stablehlo.subtract %3, %4 : tensor<4xf32>
  %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %6 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %7 = stablehlo.add %arg0, %6 : tensor<4xf32>
  %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %8 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %9 = stablehlo.multiply %arg0, %8 : tensor<4xf32>
  %cst_4 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
  %10 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %11 = stablehlo.divide %arg0, %10 : tensor<4xf32>
  %cst_5 = stablehlo.constant dense<3.000000e+00> : tensor<f32>
  %12 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %13 = stablehlo.divide %arg0, %12 : tensor<4xf32>
  return %5, %7, %9, %11, %13 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// ----- a variance shares the mean
func.func public @main(%arg0: tensor<3x4xf32>) -> (tensor<3x4xf32>) {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
  %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
  %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x1xf32>
  %3 = stablehlo.divide %1, %2 : tensor<3x1xf32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x4xf32>
  %5 = stablehlo.subtract %arg0, %4 : tensor<3x4xf32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %6 = call @_var(%arg0, %c) : (tensor<3x4xf32>, tensor<i32>) -> tensor<3x1xf32>
  %7 = stablehlo.broadcast_in_dim %6, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x4xf32>
  %8 = stablehlo.divide %5, %7 : tensor<3x4xf32>
  return %8 : tensor<3x4xf32>
}
func.func private @_var(%arg0: tensor<3x4xf32>, %arg1: tensor<i32>) -> tensor<3x1xf32> {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
  %cst_0 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
  %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<3x1xf32>
  %3 = stablehlo.divide %1, %2 : tensor<3x1xf32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<3x1xf32>) -> tensor<3x4xf32>
  %5 = stablehlo.subtract %arg0, %4 : tensor<3x4xf32>
  %6 = chlo.square %5 : tensor<3x4xf32> -> tensor<3x4xf32>
  %7 = stablehlo.convert %arg1 : (tensor<i32>) -> tensor<f32>
  %cst_1 = stablehlo.constant dense<4.000000e+00> : tensor<f32>
  %8 = stablehlo.subtract %cst_1, %7 : tensor<f32>
  %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %9 = stablehlo.reduce(%6 init: %cst_2) applies stablehlo.add across dimensions = [1] : (tensor<3x4xf32>, tensor<f32>) -> tensor<3xf32>
  %10 = stablehlo.broadcast_in_dim %9, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
  %11 = stablehlo.broadcast_in_dim %8, dims = [] : (tensor<f32>) -> tensor<3x1xf32>
  %12 = stablehlo.divide %10, %11 : tensor<3x1xf32>
  %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %13 = stablehlo.compare GT, %8, %cst_3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
  %cst_4 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  %14 = call @_where(%13, %12, %cst_4) : (tensor<i1>, tensor<3x1xf32>, tensor<f32>) -> tensor<3x1xf32>
  return %14 : tensor<3x1xf32>
}
func.func private @_where(%arg0: tensor<i1>, %arg1: tensor<3x1xf32>, %arg2: tensor<f32>) -> tensor<3x1xf32> {
  %0 = stablehlo.convert %arg2 : tensor<f32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<3x1xf32>
  %2 = stablehlo.select %arg0, %arg1, %1 : tensor<i1>, tensor<3x1xf32>
  return %2 : tensor<3x1xf32>
}

// ----- empty arrays
func.func public @main(%arg0: tensor<3xf32>, %arg1: tensor<0xf32>) -> (tensor<0xf32>, tensor<3xf32>, tensor<f32>, tensor<f32>) {
  %0 = stablehlo.exponential %arg1 : tensor<0xf32>
  %1 = stablehlo.concatenate %arg1, %arg0, dim = 0 : (tensor<0xf32>, tensor<3xf32>) -> tensor<3xf32>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %2 = stablehlo.reduce(%arg1 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<0xf32>, tensor<f32>) -> tensor<f32>
  %3 = stablehlo.dot_general %arg1, %arg1, contracting_dims = [0] x [0] : (tensor<0xf32>, tensor<0xf32>) -> tensor<f32>
  return %0, %1, %2, %3 : tensor<0xf32>, tensor<3xf32>, tensor<f32>, tensor<f32>
}

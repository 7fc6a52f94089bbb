// ----- a chain of broadcasts and transposes is one broadcast
func.func public @main(%arg0: tensor<3xf32>) -> (tensor<4x2x3xf32>) {
  %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<3xf32>) -> tensor<3x1xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1, 2] : (tensor<3x1xf32>) -> tensor<2x3x4xf32>
  %2 = stablehlo.transpose %1, dims = [2, 0, 1] : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  return %2 : tensor<4x2x3xf32>
}

// ----- views that cancel
func.func public @main(%arg0: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [1, 2] : (tensor<3x2xf32>) -> tensor<1x3x2xf32>
  %2 = stablehlo.reshape %1 : (tensor<1x3x2xf32>) -> tensor<3x2xf32>
  %3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %4 = stablehlo.reshape %arg0 : (tensor<2x3xf32>) -> tensor<6xf32>
  %5 = stablehlo.reshape %4 : (tensor<6xf32>) -> tensor<2x3xf32>
  %6 = stablehlo.reverse %arg0, dims = [0] : tensor<2x3xf32>
  %7 = stablehlo.reverse %6, dims = [0] : tensor<2x3xf32>
  return %3, %5, %7 : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// ----- a broadcast that only adds unit axes is a reshape
func.func public @main(%arg0: tensor<3xf32>) -> (tensor<1x3x1xf32>, tensor<1x3x1xf32>) {
  %0 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<3xf32>) -> tensor<1x3x1xf32>
  %1 = stablehlo.reshape %arg0 : (tensor<3xf32>) -> tensor<1x3x1xf32>
  return %0, %1 : tensor<1x3x1xf32>, tensor<1x3x1xf32>
}

// ----- elementwise ops go before the broadcast
func.func public @main(%arg0: tensor<3xf32>, %arg1: tensor<f32>) -> (tensor<3x50xf32>) {
  %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<3xf32>) -> tensor<3x50xf32>
  %1 = stablehlo.broadcast_in_dim %arg1, dims = [] : (tensor<f32>) -> tensor<3x50xf32>
  %2 = stablehlo.add %0, %1 : tensor<3x50xf32>
  %3 = stablehlo.exponential %2 : tensor<3x50xf32>
  return %3 : tensor<3x50xf32>
}

// ----- slices of slices, concatenations, pads and broadcasts
func.func public @main(%arg0: tensor<8xf32>, %arg1: tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<8xf32>) {
  %0 = stablehlo.slice %arg0 [1:8:2] : (tensor<8xf32>) -> tensor<4xf32>
  %1 = stablehlo.slice %0 [1:4:2] : (tensor<4xf32>) -> tensor<2xf32>
  %2 = stablehlo.concatenate %arg0, %arg1, dim = 0 : (tensor<8xf32>, tensor<4xf32>) -> tensor<12xf32>
  %3 = stablehlo.slice %2 [9:11] : (tensor<12xf32>) -> tensor<2xf32>
  %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %4 = stablehlo.pad %arg0, %cst, low = [2], high = [3], interior = [0] : (tensor<8xf32>, tensor<f32>) -> tensor<13xf32>
  %5 = stablehlo.slice %4 [3:6] : (tensor<13xf32>) -> tensor<3xf32>
  %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
  %6 = stablehlo.pad %arg0, %cst_0, low = [2], high = [3], interior = [0] : (tensor<8xf32>, tensor<f32>) -> tensor<13xf32>
  %7 = stablehlo.slice %6 [10:13] : (tensor<13xf32>) -> tensor<3xf32>
  %8 = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<4xf32>) -> tensor<5x4xf32>
  %9 = stablehlo.slice %8 [1:3, 0:2] : (tensor<5x4xf32>) -> tensor<2x2xf32>
  %10 = stablehlo.slice %arg0 [0:3] : (tensor<8xf32>) -> tensor<3xf32>
  %11 = stablehlo.slice %arg0 [3:8] : (tensor<8xf32>) -> tensor<5xf32>
  %12 = stablehlo.concatenate %10, %11, dim = 0 : (tensor<3xf32>, tensor<5xf32>) -> tensor<8xf32>
  return %1, %3, %5, %7, %9, %12 : tensor<2xf32>, tensor<2xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x2xf32>, tensor<8xf32>
}

// ----- pads merge unless the first crops
func.func public @main(%arg0: tensor<4xf32>) -> (tensor<10xf32>, tensor<6xf32>) {
  %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %0 = stablehlo.pad %arg0, %cst, low = [1], high = [1], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<9xf32>
  %cst_0 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %1 = stablehlo.pad %0, %cst_0, low = [2], high = [-1], interior = [0] : (tensor<9xf32>, tensor<f32>) -> tensor<10xf32>
  %cst_1 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %2 = stablehlo.pad %arg0, %cst_1, low = [-1], high = [1], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
  %3 = stablehlo.pad %2, %cst_2, low = [2], high = [0], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<6xf32>
  return %1, %3 : tensor<10xf32>, tensor<6xf32>
}

// ----- transposes fold into a product
func.func public @main(%arg0: tensor<3x2xf32>, %arg1: tensor<4x3xf32>) -> (tensor<4x2xf32>) {
  %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %1 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<4x3xf32>) -> tensor<3x4xf32>
  %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  %3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<2x4xf32>) -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// ----- transposes fold into a convolution
func.func public @main(%arg0: tensor<2x5x3xf32>, %arg1: tensor<2x3x4xf32>) -> (tensor<2x4x4xf32>) {
  %0 = stablehlo.transpose %arg0, dims = [0, 2, 1] : (tensor<2x5x3xf32>) -> tensor<2x3x5xf32>
  %1 = stablehlo.transpose %arg1, dims = [2, 1, 0] : (tensor<2x3x4xf32>) -> tensor<4x3x2xf32>
  %2 = stablehlo.convolution(%0, %1) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [1], pad = [[0, 0]], lhs_dilate = [1], rhs_dilate = [1], reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x5xf32>, tensor<4x3x2xf32>) -> tensor<2x4x4xf32>
  return %2 : tensor<2x4x4xf32>
}

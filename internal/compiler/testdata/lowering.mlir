// ----- axes that every array walks alike become one loop
func.func @main(%x: tensor<4x5x6xf32>, %y: tensor<4x5x6xf32>) -> tensor<4x5x6xf32> {
  %z = stablehlo.add %x, %y : tensor<4x5x6xf32>
  return %z : tensor<4x5x6xf32>
}

// ----- views become index arithmetic
func.func @main(%x: tensor<64x32xf32>, %b: tensor<32xf32>) -> tensor<32x32xf32> {
  %turned = stablehlo.transpose %x, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %half = stablehlo.slice %turned [0:32, 0:64:2] : (tensor<32x64xf32>) -> tensor<32x32xf32>
  %bs = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<32xf32>) -> tensor<32x32xf32>
  %y = stablehlo.add %half, %bs : tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}

// ----- a reduction is a nest with a loop to fold
func.func @main(%x: tensor<64x256xf32>) -> tensor<64xf32> {
  %square = stablehlo.multiply %x, %x : tensor<64x256xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%square init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// ----- a gather clamps its index
func.func @main(%table: tensor<100x32xf32>, %at: tensor<16x1xi32>) -> tensor<16x32xf32> {
  %rows = "stablehlo.gather"(%table, %at) {
    dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 32>} : (tensor<100x32xf32>, tensor<16x1xi32>) -> tensor<16x32xf32>
  return %rows : tensor<16x32xf32>
}

// ----- a concatenation is written piece by piece, with no test of the position
func.func @main(%x: tensor<8x40xf32>, %y: tensor<8x24xf32>) -> tensor<8x64xf32> {
  %n = stablehlo.negate %x : tensor<8x40xf32>
  %z = stablehlo.concatenate %n, %y, dim = 1 : (tensor<8x40xf32>, tensor<8x24xf32>) -> tensor<8x64xf32>
  return %z : tensor<8x64xf32>
}

// ----- a square product takes the largest tile
func.func @main(%x: tensor<192x192xf32>, %y: tensor<192x192xf32>) -> tensor<192x192xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<192x192xf32>, tensor<192x192xf32>) -> tensor<192x192xf32>
  return %z : tensor<192x192xf32>
}

// ----- float64 has half the columns
func.func @main(%x: tensor<96x96xf64>, %y: tensor<96x96xf64>) -> tensor<96x96xf64> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<96x96xf64>, tensor<96x96xf64>) -> tensor<96x96xf64>
  return %z : tensor<96x96xf64>
}

// ----- few columns take a tall tile
func.func @main(%x: tensor<256x64xf32>, %y: tensor<64x8xf32>) -> tensor<256x8xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<256x64xf32>, tensor<64x8xf32>) -> tensor<256x8xf32>
  return %z : tensor<256x8xf32>
}

// ----- few rows take a wide tile
func.func @main(%x: tensor<2x64xf32>, %y: tensor<64x512xf32>) -> tensor<2x512xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<2x64xf32>, tensor<64x512xf32>) -> tensor<2x512xf32>
  return %z : tensor<2x512xf32>
}

// ----- one row streams a large right operand
func.func @main(%x: tensor<1x512xf32>, %y: tensor<512x1024xf32>) -> tensor<1x1024xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<1x512xf32>, tensor<512x1024xf32>) -> tensor<1x1024xf32>
  return %z : tensor<1x1024xf32>
}

// ----- a long sum is cut into blocks
func.func @main(%x: tensor<24x4096xf32>, %y: tensor<4096x64xf32>) -> tensor<24x64xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (tensor<24x4096xf32>, tensor<4096x64xf32>) -> tensor<24x64xf32>
  return %z : tensor<24x64xf32>
}

// ----- a transposed right operand is packed
func.func @main(%x: tensor<96x64xf32>, %y: tensor<96x64xf32>) -> tensor<96x96xf32> {
  %z = stablehlo.dot_general %x, %y, contracting_dims = [1] x [1] : (tensor<96x64xf32>, tensor<96x64xf32>) -> tensor<96x96xf32>
  return %z : tensor<96x96xf32>
}

// ----- a convolution is a product with no copy of its patches
func.func @main(%x: tensor<1x16x16x16xf32>, %k: tensor<3x3x16x32xf32>) -> tensor<1x14x14x32xf32> {
  %y = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x16x16x16xf32>, tensor<3x3x16x32xf32>) -> tensor<1x14x14x32xf32>
  return %y : tensor<1x14x14x32xf32>
}

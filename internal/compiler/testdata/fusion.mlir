// ----- a chain of elementwise ops is one kernel
func.func @main(%x: tensor<1000xf32>, %y: tensor<1000xf32>) -> tensor<1000xf32> {
  %a = stablehlo.multiply %x, %y : tensor<1000xf32>
  %b = stablehlo.add %a, %x : tensor<1000xf32>
  %c = stablehlo.tanh %b : tensor<1000xf32>
  return %c : tensor<1000xf32>
}

// ----- views are read through, and are never stored
func.func @main(%x: tensor<64x32xf32>, %b: tensor<32xf32>) -> tensor<32x32xf32> {
  %turned = stablehlo.transpose %x, dims = [1, 0] : (tensor<64x32xf32>) -> tensor<32x64xf32>
  %half = stablehlo.slice %turned [0:32, 0:64:2] : (tensor<32x64xf32>) -> tensor<32x32xf32>
  %bs = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<32xf32>) -> tensor<32x32xf32>
  %y = stablehlo.add %half, %bs : tensor<32x32xf32>
  return %y : tensor<32x32xf32>
}

// ----- a reduction takes in what it sums
func.func @main(%x: tensor<64x256xf32>, %y: tensor<64x256xf32>) -> tensor<64xf32> {
  %d = stablehlo.subtract %x, %y : tensor<64x256xf32>
  %square = stablehlo.multiply %d, %d : tensor<64x256xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%square init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// ----- a product takes in its bias and activation
func.func @main(%x: tensor<64x48xf32>, %w: tensor<48x96xf32>, %b: tensor<96xf32>) -> tensor<64x96xf32> {
  %product = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x48xf32>, tensor<48x96xf32>) -> tensor<64x96xf32>
  %bs = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<96xf32>) -> tensor<64x96xf32>
  %biased = stablehlo.add %product, %bs : tensor<64x96xf32>
  %zeros = stablehlo.constant dense<0.0> : tensor<64x96xf32>
  %y = stablehlo.maximum %biased, %zeros : tensor<64x96xf32>
  return %y : tensor<64x96xf32>
}

// ----- a costly op is stored before a broadcast would repeat it
func.func @main(%x: tensor<64xf32>, %y: tensor<64x256xf32>) -> tensor<64x256xf32> {
  %e = stablehlo.exponential %x : tensor<64xf32>
  %es = stablehlo.broadcast_in_dim %e, dims = [0] : (tensor<64xf32>) -> tensor<64x256xf32>
  %z = stablehlo.multiply %es, %y : tensor<64x256xf32>
  return %z : tensor<64x256xf32>
}

// ----- a cheap op is computed again for each of two readers
func.func @main(%x: tensor<64x256xf32>) -> (tensor<64xf32>, tensor<256xf32>) {
  %n = stablehlo.negate %x : tensor<64x256xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %rows = stablehlo.reduce(%n init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %columns = stablehlo.reduce(%n init: %lowest) applies stablehlo.maximum across dimensions = [0] : (tensor<64x256xf32>, tensor<f32>) -> tensor<256xf32>
  return %rows, %columns : tensor<64xf32>, tensor<256xf32>
}

// ----- softmax stores its exponentials once
func.func @main(%x: tensor<64x256xf32>) -> tensor<64x256xf32> {
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %most = stablehlo.reduce(%x init: %lowest) applies stablehlo.maximum across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  %mosts = stablehlo.broadcast_in_dim %most, dims = [0] : (tensor<64xf32>) -> tensor<64x256xf32>
  %lowered = stablehlo.subtract %x, %mosts : tensor<64x256xf32>
  %e = stablehlo.exponential %lowered : tensor<64x256xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%e init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x256xf32>, tensor<f32>) -> tensor<64xf32>
  %sums = stablehlo.broadcast_in_dim %sum, dims = [0] : (tensor<64xf32>) -> tensor<64x256xf32>
  %y = stablehlo.divide %e, %sums : tensor<64x256xf32>
  return %y : tensor<64x256xf32>
}

// ----- a gather is read through
func.func @main(%table: tensor<100x32xf32>, %at: tensor<16x1xi32>) -> tensor<32xf32> {
  %rows = "stablehlo.gather"(%table, %at) {
    dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 32>} : (tensor<100x32xf32>, tensor<16x1xi32>) -> tensor<16x32xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%rows init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<16x32xf32>, tensor<f32>) -> tensor<32xf32>
  return %sum : tensor<32xf32>
}

// ----- a multiply and an add are fused, and the tail is masked
func.func @main(%x: tensor<75xf32>, %y: tensor<75xf32>) -> tensor<75xf32> {
  %product = stablehlo.multiply %x, %y : tensor<75xf32>
  %z = stablehlo.add %product, %x : tensor<75xf32>
  return %z : tensor<75xf32>
}

// ----- a sum keeps several accumulators, and combines them at the end
func.func @main(%x: tensor<256xf32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<256xf32>, tensor<f32>) -> tensor<f32>
  return %sum : tensor<f32>
}

// ----- a transpose loads each column with one strided load
func.func @main(%x: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

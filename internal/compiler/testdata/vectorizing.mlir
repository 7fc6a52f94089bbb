// ----- a long elementwise loop is unrolled
func.func @main(%x: tensor<200000xf32>, %y: tensor<200000xf32>) -> tensor<200000xf32> {
  %z = stablehlo.multiply %x, %y : tensor<200000xf32>
  return %z : tensor<200000xf32>
}

// ----- long rows are summed one at a time
func.func @main(%x: tensor<64x1024xf32>) -> tensor<64xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<64x1024xf32>, tensor<f32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// ----- short rows are summed with a row in each lane
func.func @main(%x: tensor<4096x3xf32>) -> tensor<4096xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<4096x3xf32>, tensor<f32>) -> tensor<4096xf32>
  return %sum : tensor<4096xf32>
}

// ----- columns are summed with a column in each lane
func.func @main(%x: tensor<1024x64xf32>) -> tensor<64xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<1024x64xf32>, tensor<f32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}

// ----- a transpose has its lanes along the rows that it writes
func.func @main(%x: tensor<256x128xf32>) -> tensor<128x256xf32> {
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<256x128xf32>) -> tensor<128x256xf32>
  return %y : tensor<128x256xf32>
}

// ----- costly work takes the widest vectors
func.func @main(%x: tensor<100000xf32>) -> tensor<100000xf32> {
  %e = stablehlo.exponential %x : tensor<100000xf32>
  %y = stablehlo.tanh %e : tensor<100000xf32>
  return %y : tensor<100000xf32>
}

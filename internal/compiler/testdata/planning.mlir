// ----- softmax's nests run as one group, row by row
func.func @main(%x: tensor<512x1024xf32>) -> tensor<512x1024xf32> {
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %most = stablehlo.reduce(%x init: %lowest) applies stablehlo.maximum across dimensions = [1] : (tensor<512x1024xf32>, tensor<f32>) -> tensor<512xf32>
  %mosts = stablehlo.broadcast_in_dim %most, dims = [0] : (tensor<512xf32>) -> tensor<512x1024xf32>
  %lowered = stablehlo.subtract %x, %mosts : tensor<512x1024xf32>
  %e = stablehlo.exponential %lowered : tensor<512x1024xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = stablehlo.reduce(%e init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<512x1024xf32>, tensor<f32>) -> tensor<512xf32>
  %sums = stablehlo.broadcast_in_dim %sum, dims = [0] : (tensor<512xf32>) -> tensor<512x1024xf32>
  %y = stablehlo.divide %e, %sums : tensor<512x1024xf32>
  return %y : tensor<512x1024xf32>
}

// ----- a buffer whose reader has run is used again, so two serve four
func.func @main(%x: tensor<16x16xf32>, %w: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %a = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  %b = stablehlo.dot_general %a, %w, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  %c = stablehlo.dot_general %b, %w, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  %d = stablehlo.dot_general %c, %w, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  %e = stablehlo.dot_general %d, %w, contracting_dims = [1] x [0] : (tensor<16x16xf32>, tensor<16x16xf32>) -> tensor<16x16xf32>
  return %e : tensor<16x16xf32>
}

// ----- two products over many rows run as a chain, a part at a time
func.func @main(%x: tensor<8192x16xf32>, %up: tensor<16x128xf32>, %down: tensor<128x16xf32>) -> tensor<8192x16xf32> {
  %wide = stablehlo.dot_general %x, %up, contracting_dims = [1] x [0] : (tensor<8192x16xf32>, tensor<16x128xf32>) -> tensor<8192x128xf32>
  %hidden = stablehlo.abs %wide : tensor<8192x128xf32>
  %y = stablehlo.dot_general %hidden, %down, contracting_dims = [1] x [0] : (tensor<8192x128xf32>, tensor<128x16xf32>) -> tensor<8192x16xf32>
  return %y : tensor<8192x16xf32>
}

// ----- a loop writes its rows in place, and does not copy its state
func.func @main(%row: tensor<256xf32>) -> tensor<64x256xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %trips = stablehlo.constant dense<64> : tensor<i32>
  %blank = stablehlo.constant dense<0.0> : tensor<64x256xf32>
  %end:3 = stablehlo.while(%i = %zero, %x = %row, %rows = %blank) : tensor<i32>, tensor<256xf32>, tensor<64x256xf32>
  cond {
    %more = stablehlo.compare LT, %i, %trips : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.subtract %row, %x : tensor<256xf32>
    %flat = stablehlo.reshape %next : (tensor<256xf32>) -> tensor<1x256xf32>
    %put = stablehlo.dynamic_update_slice %rows, %flat, %i, %zero : (tensor<64x256xf32>, tensor<1x256xf32>, tensor<i32>, tensor<i32>) -> tensor<64x256xf32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %next, %put : tensor<i32>, tensor<256xf32>, tensor<64x256xf32>
  }
  return %end#2 : tensor<64x256xf32>
}

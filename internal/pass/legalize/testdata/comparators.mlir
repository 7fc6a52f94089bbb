// ----- a descending key that is computed with a captured value
func.func @main(%x: tensor<9xi64>, %mask: tensor<i64>) -> tensor<9xi64> {
  %0 = "stablehlo.sort"(%x) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<i64>, %b: tensor<i64>):
    %ka = stablehlo.and %a, %mask : tensor<i64>
    %kb = stablehlo.and %b, %mask : tensor<i64>
    %less = stablehlo.compare LT, %kb, %ka : (tensor<i64>, tensor<i64>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<9xi64>) -> tensor<9xi64>
  return %0 : tensor<9xi64>
}

// ----- a comparator with no key stays
func.func @main(%x: tensor<9x2xi32>) -> tensor<9x2xi32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %difference = stablehlo.subtract %a, %b : tensor<i32>
    %less = stablehlo.compare LT, %difference, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<9x2xi32>) -> tensor<9x2xi32>
  return %0 : tensor<9x2xi32>
}

// ----- two different functions are not a key
func.func @main(%x: tensor<9xi32>) -> tensor<9xi32> {
  %0 = "stablehlo.sort"(%x) <{dimension = 0 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %one = stablehlo.constant dense<1> : tensor<i32>
    %two = stablehlo.constant dense<2> : tensor<i32>
    %ka = stablehlo.or %a, %one : tensor<i32>
    %kb = stablehlo.or %b, %two : tensor<i32>
    %less = stablehlo.compare LT, %ka, %kb : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<9xi32>) -> tensor<9xi32>
  return %0 : tensor<9xi32>
}

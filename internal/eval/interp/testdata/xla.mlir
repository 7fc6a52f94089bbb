// case binary int8
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<36xi8> {jax.result_info = "result[0][0]"}, tensor<36xi8> {jax.result_info = "result[0][1]"}, tensor<36xi8> {jax.result_info = "result[0][2]"}, tensor<36xi8> {jax.result_info = "result[0][3]"}, tensor<36xi8> {jax.result_info = "result[0][4]"}, tensor<36xi8> {jax.result_info = "result[0][5]"}, tensor<36xi1> {jax.result_info = "result[0][6]"}, tensor<36xi8> {jax.result_info = "result[0][7]"}, tensor<36xi8> {jax.result_info = "result[0][8]"}, tensor<36xi8> {jax.result_info = "result[0][9]"}, tensor<36xi8> {jax.result_info = "result[1][0]"}, tensor<36xi8> {jax.result_info = "result[1][1]"}, tensor<36xi8> {jax.result_info = "result[1][2]"}, tensor<36xi8> {jax.result_info = "result[1][3]"}, tensor<36xi8> {jax.result_info = "result[1][4]"}, tensor<36xi8> {jax.result_info = "result[1][5]"}, tensor<36xi1> {jax.result_info = "result[1][6]"}, tensor<36xi8> {jax.result_info = "result[1][7]"}, tensor<36xi8> {jax.result_info = "result[1][8]"}, tensor<36xi8> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[-128, 127, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1]> : tensor<36xi8>
    %c_0 = stablehlo.constant dense<[-128, -128, -128, -128, -128, -128, 127, 127, 127, 127, 127, 127, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 8, 8, 8, 8, 8, 8, -1, -1, -1, -1, -1, -1]> : tensor<36xi8>
    %c_1 = stablehlo.constant dense<[0, -1, -128, -125, -120, 127, -1, -2, 127, -126, -121, 126, -128, 127, 0, 3, 8, -1, -125, -126, 3, 6, 11, 2, -120, -121, 8, 11, 16, 7, 127, 126, -1, 2, 7, -2]> : tensor<36xi8>
    %c_2 = stablehlo.constant dense<[0, -128, 0, -128, 0, -128, -128, 1, 0, 125, -8, -127, 0, 0, 0, 0, 0, 0, -128, 125, 0, 9, 24, -3, 0, -8, 0, 24, 64, -8, -128, -127, 0, -3, -8, 1]> : tensor<36xi8>
    %c_3 = stablehlo.constant dense<[1, 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -42, 42, 0, 1, 2, 0, -16, 15, 0, 0, 1, 0, -128, -127, 0, -3, -8, 1]> : tensor<36xi8>
    %c_4 = stablehlo.constant dense<[0, 127, 0, 3, 8, -1, -1, 0, 0, 3, 8, -1, -128, 127, 0, 3, 8, -1, -2, 1, 0, 0, 2, -1, 0, 7, 0, 3, 0, -1, 0, 0, 0, 0, 0, 0]> : tensor<36xi8>
    %c_5 = stablehlo.constant dense<[-128, 127, 0, 3, 8, -1, 127, 127, 127, 127, 127, 127, 0, 127, 0, 3, 8, 0, 3, 127, 3, 3, 8, 3, 8, 127, 8, 8, 8, 8, -1, 127, 0, 3, 8, -1]> : tensor<36xi8>
    %c_6 = stablehlo.constant dense<[-128, -128, -128, -128, -128, -128, -128, 127, 0, 3, 8, -1, -128, 0, 0, 0, 0, -1, -128, 3, 0, 3, 3, -1, -128, 8, 0, 3, 8, -1, -128, -1, -1, -1, -1, -1]> : tensor<36xi8>
    %c_7 = stablehlo.constant dense<[false, false, false, false, false, false, true, false, true, true, true, true, true, false, false, false, false, true, true, false, true, false, false, true, true, false, true, true, false, true, true, false, false, false, false, false]> : tensor<36xi1>
    %c_8 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -128, 127, 0, 3, 8, -1, 0, -8, 0, 24, 64, -8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<36xi8>
    %c_9 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -128, 127, 0, 3, 8, -1, 16, 15, 0, 0, 1, 31, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<36xi8>
    %c_10 = stablehlo.constant dense<[-1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, -1, -128, 127, 0, 3, 8, -1, -16, 15, 0, 0, 1, -1, -1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, -1]> : tensor<36xi8>
    %0 = stablehlo.add %c, %c_0 : tensor<36xi8>
    %1 = stablehlo.multiply %c, %c_0 : tensor<36xi8>
    %2 = stablehlo.divide %c, %c_0 : tensor<36xi8>
    %3 = stablehlo.remainder %c, %c_0 : tensor<36xi8>
    %4 = stablehlo.maximum %c, %c_0 : tensor<36xi8>
    %5 = stablehlo.minimum %c, %c_0 : tensor<36xi8>
    %6 = stablehlo.compare LT, %c, %c_0, SIGNED : (tensor<36xi8>, tensor<36xi8>) -> tensor<36xi1>
    %7 = stablehlo.shift_left %c, %c_0 : tensor<36xi8>
    %8 = stablehlo.shift_right_logical %c, %c_0 : tensor<36xi8>
    %9 = stablehlo.shift_right_arithmetic %c, %c_0 : tensor<36xi8>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %c_1, %c_2, %c_3, %c_4, %c_5, %c_6, %c_7, %c_8, %c_9, %c_10 : tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi1>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>, tensor<36xi1>, tensor<36xi8>, tensor<36xi8>, tensor<36xi8>
  }
}

// case unary int8
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xi8> {jax.result_info = "result[0][0]"}, tensor<6xi8> {jax.result_info = "result[0][1]"}, tensor<6xi8> {jax.result_info = "result[0][2]"}, tensor<6xi8> {jax.result_info = "result[0][3]"}, tensor<6xi8> {jax.result_info = "result[1][0]"}, tensor<6xi8> {jax.result_info = "result[1][1]"}, tensor<6xi8> {jax.result_info = "result[1][2]"}, tensor<6xi8> {jax.result_info = "result[1][3]"}) {
    %c = stablehlo.constant dense<[-128, 127, 0, 3, 8, -1]> : tensor<6xi8>
    %c_0 = stablehlo.constant dense<[-128, -127, 0, -3, -8, 1]> : tensor<6xi8>
    %c_1 = stablehlo.constant dense<[127, -128, -1, -4, -9, 0]> : tensor<6xi8>
    %c_2 = stablehlo.constant dense<[1, 7, 0, 2, 1, 8]> : tensor<6xi8>
    %c_3 = stablehlo.constant dense<[0, 1, 8, 6, 4, 0]> : tensor<6xi8>
    %0 = stablehlo.negate %c : tensor<6xi8>
    %1 = stablehlo.not %c : tensor<6xi8>
    %2 = stablehlo.popcnt %c : tensor<6xi8>
    %3 = stablehlo.count_leading_zeros %c : tensor<6xi8>
    return %0, %1, %2, %3, %c_0, %c_1, %c_2, %c_3 : tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>, tensor<6xi8>
  }
}

// case binary uint16
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<36xui16> {jax.result_info = "result[0][0]"}, tensor<36xui16> {jax.result_info = "result[0][1]"}, tensor<36xui16> {jax.result_info = "result[0][2]"}, tensor<36xui16> {jax.result_info = "result[0][3]"}, tensor<36xui16> {jax.result_info = "result[0][4]"}, tensor<36xui16> {jax.result_info = "result[0][5]"}, tensor<36xi1> {jax.result_info = "result[0][6]"}, tensor<36xui16> {jax.result_info = "result[0][7]"}, tensor<36xui16> {jax.result_info = "result[0][8]"}, tensor<36xui16> {jax.result_info = "result[0][9]"}, tensor<36xui16> {jax.result_info = "result[1][0]"}, tensor<36xui16> {jax.result_info = "result[1][1]"}, tensor<36xui16> {jax.result_info = "result[1][2]"}, tensor<36xui16> {jax.result_info = "result[1][3]"}, tensor<36xui16> {jax.result_info = "result[1][4]"}, tensor<36xui16> {jax.result_info = "result[1][5]"}, tensor<36xi1> {jax.result_info = "result[1][6]"}, tensor<36xui16> {jax.result_info = "result[1][7]"}, tensor<36xui16> {jax.result_info = "result[1][8]"}, tensor<36xui16> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1]> : tensor<36xui16>
    %c_0 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 65535, 65535, 65535, 65535, 65535, 65535, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 16, 16, 16, 16, 16, 16, 1, 1, 1, 1, 1, 1]> : tensor<36xui16>
    %c_1 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 65535, 65534, 65535, 2, 15, 0, 0, 65535, 0, 3, 16, 1, 3, 2, 3, 6, 19, 4, 16, 15, 16, 19, 32, 17, 1, 0, 1, 4, 17, 2]> : tensor<36xui16>
    %c_2 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 1, 0, 65533, 65520, 65535, 0, 0, 0, 0, 0, 0, 0, 65533, 0, 9, 48, 3, 0, 65520, 0, 48, 256, 16, 0, 65535, 0, 3, 16, 1]> : tensor<36xui16>
    %c_3 = stablehlo.constant dense<[65535, 65535, 65535, 65535, 65535, 65535, 0, 1, 0, 0, 0, 0, 65535, 65535, 65535, 65535, 65535, 65535, 0, 21845, 0, 1, 5, 0, 0, 4095, 0, 0, 1, 0, 0, 65535, 0, 3, 16, 1]> : tensor<36xui16>
    %c_4 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 0, 0, 0, 3, 16, 1, 0, 65535, 0, 3, 16, 1, 0, 0, 0, 0, 1, 1, 0, 15, 0, 3, 0, 1, 0, 0, 0, 0, 0, 0]> : tensor<36xui16>
    %c_5 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 65535, 65535, 65535, 65535, 65535, 65535, 0, 65535, 0, 3, 16, 1, 3, 65535, 3, 3, 16, 3, 16, 65535, 16, 16, 16, 16, 1, 65535, 1, 3, 16, 1]> : tensor<36xui16>
    %c_6 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 65535, 0, 3, 16, 1, 0, 0, 0, 0, 0, 0, 0, 3, 0, 3, 3, 1, 0, 16, 0, 3, 16, 1, 0, 1, 0, 1, 1, 1]> : tensor<36xui16>
    %c_7 = stablehlo.constant dense<[false, false, false, false, false, false, true, false, true, true, true, true, false, false, false, false, false, false, true, false, true, false, false, true, true, false, true, true, false, true, true, false, true, false, false, false]> : tensor<36xi1>
    %c_8 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 0, 0, 0, 0, 0, 0, 0, 65535, 0, 3, 16, 1, 0, 65528, 0, 24, 128, 8, 0, 0, 0, 0, 0, 0, 0, 65534, 0, 6, 32, 2]> : tensor<36xui16>
    %c_9 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 0, 0, 0, 0, 0, 0, 0, 65535, 0, 3, 16, 1, 0, 8191, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 32767, 0, 1, 8, 0]> : tensor<36xui16>
    %c_10 = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1, 0, 65535, 0, 0, 0, 0, 0, 65535, 0, 3, 16, 1, 0, 65535, 0, 0, 2, 0, 0, 65535, 0, 0, 0, 0, 0, 65535, 0, 1, 8, 0]> : tensor<36xui16>
    %0 = stablehlo.add %c, %c_0 : tensor<36xui16>
    %1 = stablehlo.multiply %c, %c_0 : tensor<36xui16>
    %2 = stablehlo.divide %c, %c_0 : tensor<36xui16>
    %3 = stablehlo.remainder %c, %c_0 : tensor<36xui16>
    %4 = stablehlo.maximum %c, %c_0 : tensor<36xui16>
    %5 = stablehlo.minimum %c, %c_0 : tensor<36xui16>
    %6 = stablehlo.compare LT, %c, %c_0, UNSIGNED : (tensor<36xui16>, tensor<36xui16>) -> tensor<36xi1>
    %7 = stablehlo.shift_left %c, %c_0 : tensor<36xui16>
    %8 = stablehlo.shift_right_logical %c, %c_0 : tensor<36xui16>
    %9 = stablehlo.shift_right_arithmetic %c, %c_0 : tensor<36xui16>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %c_1, %c_2, %c_3, %c_4, %c_5, %c_6, %c_7, %c_8, %c_9, %c_10 : tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xi1>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>, tensor<36xi1>, tensor<36xui16>, tensor<36xui16>, tensor<36xui16>
  }
}

// case unary uint16
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xui16> {jax.result_info = "result[0][0]"}, tensor<6xui16> {jax.result_info = "result[0][1]"}, tensor<6xui16> {jax.result_info = "result[0][2]"}, tensor<6xui16> {jax.result_info = "result[0][3]"}, tensor<6xui16> {jax.result_info = "result[1][0]"}, tensor<6xui16> {jax.result_info = "result[1][1]"}, tensor<6xui16> {jax.result_info = "result[1][2]"}, tensor<6xui16> {jax.result_info = "result[1][3]"}) {
    %c = stablehlo.constant dense<[0, 65535, 0, 3, 16, 1]> : tensor<6xui16>
    %c_0 = stablehlo.constant dense<[0, 1, 0, 65533, 65520, 65535]> : tensor<6xui16>
    %c_1 = stablehlo.constant dense<[65535, 0, 65535, 65532, 65519, 65534]> : tensor<6xui16>
    %c_2 = stablehlo.constant dense<[0, 16, 0, 2, 1, 1]> : tensor<6xui16>
    %c_3 = stablehlo.constant dense<[16, 0, 16, 14, 11, 15]> : tensor<6xui16>
    %0 = stablehlo.negate %c : tensor<6xui16>
    %1 = stablehlo.not %c : tensor<6xui16>
    %2 = stablehlo.popcnt %c : tensor<6xui16>
    %3 = stablehlo.count_leading_zeros %c : tensor<6xui16>
    return %0, %1, %2, %3, %c_0, %c_1, %c_2, %c_3 : tensor<6xui16>, tensor<6xui16>, tensor<6xui16>, tensor<6xui16>, tensor<6xui16>, tensor<6xui16>, tensor<6xui16>, tensor<6xui16>
  }
}

// case binary int32
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<36xi32> {jax.result_info = "result[0][0]"}, tensor<36xi32> {jax.result_info = "result[0][1]"}, tensor<36xi32> {jax.result_info = "result[0][2]"}, tensor<36xi32> {jax.result_info = "result[0][3]"}, tensor<36xi32> {jax.result_info = "result[0][4]"}, tensor<36xi32> {jax.result_info = "result[0][5]"}, tensor<36xi1> {jax.result_info = "result[0][6]"}, tensor<36xi32> {jax.result_info = "result[0][7]"}, tensor<36xi32> {jax.result_info = "result[0][8]"}, tensor<36xi32> {jax.result_info = "result[0][9]"}, tensor<36xi32> {jax.result_info = "result[1][0]"}, tensor<36xi32> {jax.result_info = "result[1][1]"}, tensor<36xi32> {jax.result_info = "result[1][2]"}, tensor<36xi32> {jax.result_info = "result[1][3]"}, tensor<36xi32> {jax.result_info = "result[1][4]"}, tensor<36xi32> {jax.result_info = "result[1][5]"}, tensor<36xi1> {jax.result_info = "result[1][6]"}, tensor<36xi32> {jax.result_info = "result[1][7]"}, tensor<36xi32> {jax.result_info = "result[1][8]"}, tensor<36xi32> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[-2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1]> : tensor<36xi32>
    %c_0 = stablehlo.constant dense<[-2147483648, -2147483648, -2147483648, -2147483648, -2147483648, -2147483648, 2147483647, 2147483647, 2147483647, 2147483647, 2147483647, 2147483647, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 32, 32, 32, 32, 32, 32, -1, -1, -1, -1, -1, -1]> : tensor<36xi32>
    %c_1 = stablehlo.constant dense<[0, -1, -2147483648, -2147483645, -2147483616, 2147483647, -1, -2, 2147483647, -2147483646, -2147483617, 2147483646, -2147483648, 2147483647, 0, 3, 32, -1, -2147483645, -2147483646, 3, 6, 35, 2, -2147483616, -2147483617, 32, 35, 64, 31, 2147483647, 2147483646, -1, 2, 31, -2]> : tensor<36xi32>
    %c_2 = stablehlo.constant dense<[0, -2147483648, 0, -2147483648, 0, -2147483648, -2147483648, 1, 0, 2147483645, -32, -2147483647, 0, 0, 0, 0, 0, 0, -2147483648, 2147483645, 0, 9, 96, -3, 0, -32, 0, 96, 1024, -32, -2147483648, -2147483647, 0, -3, -32, 1]> : tensor<36xi32>
    %c_3 = stablehlo.constant dense<[1, 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -715827882, 715827882, 0, 1, 10, 0, -67108864, 67108863, 0, 0, 1, 0, -2147483648, -2147483647, 0, -3, -32, 1]> : tensor<36xi32>
    %c_4 = stablehlo.constant dense<[0, 2147483647, 0, 3, 32, -1, -1, 0, 0, 3, 32, -1, -2147483648, 2147483647, 0, 3, 32, -1, -2, 1, 0, 0, 2, -1, 0, 31, 0, 3, 0, -1, 0, 0, 0, 0, 0, 0]> : tensor<36xi32>
    %c_5 = stablehlo.constant dense<[-2147483648, 2147483647, 0, 3, 32, -1, 2147483647, 2147483647, 2147483647, 2147483647, 2147483647, 2147483647, 0, 2147483647, 0, 3, 32, 0, 3, 2147483647, 3, 3, 32, 3, 32, 2147483647, 32, 32, 32, 32, -1, 2147483647, 0, 3, 32, -1]> : tensor<36xi32>
    %c_6 = stablehlo.constant dense<[-2147483648, -2147483648, -2147483648, -2147483648, -2147483648, -2147483648, -2147483648, 2147483647, 0, 3, 32, -1, -2147483648, 0, 0, 0, 0, -1, -2147483648, 3, 0, 3, 3, -1, -2147483648, 32, 0, 3, 32, -1, -2147483648, -1, -1, -1, -1, -1]> : tensor<36xi32>
    %c_7 = stablehlo.constant dense<[false, false, false, false, false, false, true, false, true, true, true, true, true, false, false, false, false, true, true, false, true, false, false, true, true, false, true, true, false, true, true, false, false, false, false, false]> : tensor<36xi1>
    %c_8 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -2147483648, 2147483647, 0, 3, 32, -1, 0, -8, 0, 24, 256, -8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<36xi32>
    %c_9 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -2147483648, 2147483647, 0, 3, 32, -1, 268435456, 268435455, 0, 0, 4, 536870911, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]> : tensor<36xi32>
    %c_10 = stablehlo.constant dense<[-1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, -1, -2147483648, 2147483647, 0, 3, 32, -1, -268435456, 268435455, 0, 0, 4, -1, -1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, -1]> : tensor<36xi32>
    %0 = stablehlo.add %c, %c_0 : tensor<36xi32>
    %1 = stablehlo.multiply %c, %c_0 : tensor<36xi32>
    %2 = stablehlo.divide %c, %c_0 : tensor<36xi32>
    %3 = stablehlo.remainder %c, %c_0 : tensor<36xi32>
    %4 = stablehlo.maximum %c, %c_0 : tensor<36xi32>
    %5 = stablehlo.minimum %c, %c_0 : tensor<36xi32>
    %6 = stablehlo.compare LT, %c, %c_0, SIGNED : (tensor<36xi32>, tensor<36xi32>) -> tensor<36xi1>
    %7 = stablehlo.shift_left %c, %c_0 : tensor<36xi32>
    %8 = stablehlo.shift_right_logical %c, %c_0 : tensor<36xi32>
    %9 = stablehlo.shift_right_arithmetic %c, %c_0 : tensor<36xi32>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %c_1, %c_2, %c_3, %c_4, %c_5, %c_6, %c_7, %c_8, %c_9, %c_10 : tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi1>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>, tensor<36xi1>, tensor<36xi32>, tensor<36xi32>, tensor<36xi32>
  }
}

// case unary int32
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xi32> {jax.result_info = "result[0][0]"}, tensor<6xi32> {jax.result_info = "result[0][1]"}, tensor<6xi32> {jax.result_info = "result[0][2]"}, tensor<6xi32> {jax.result_info = "result[0][3]"}, tensor<6xi32> {jax.result_info = "result[1][0]"}, tensor<6xi32> {jax.result_info = "result[1][1]"}, tensor<6xi32> {jax.result_info = "result[1][2]"}, tensor<6xi32> {jax.result_info = "result[1][3]"}) {
    %c = stablehlo.constant dense<[-2147483648, 2147483647, 0, 3, 32, -1]> : tensor<6xi32>
    %c_0 = stablehlo.constant dense<[-2147483648, -2147483647, 0, -3, -32, 1]> : tensor<6xi32>
    %c_1 = stablehlo.constant dense<[2147483647, -2147483648, -1, -4, -33, 0]> : tensor<6xi32>
    %c_2 = stablehlo.constant dense<[1, 31, 0, 2, 1, 32]> : tensor<6xi32>
    %c_3 = stablehlo.constant dense<[0, 1, 32, 30, 26, 0]> : tensor<6xi32>
    %0 = stablehlo.negate %c : tensor<6xi32>
    %1 = stablehlo.not %c : tensor<6xi32>
    %2 = stablehlo.popcnt %c : tensor<6xi32>
    %3 = stablehlo.count_leading_zeros %c : tensor<6xi32>
    return %0, %1, %2, %3, %c_0, %c_1, %c_2, %c_3 : tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>
  }
}

// case binary uint64
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<36xui64> {jax.result_info = "result[0][0]"}, tensor<36xui64> {jax.result_info = "result[0][1]"}, tensor<36xui64> {jax.result_info = "result[0][2]"}, tensor<36xui64> {jax.result_info = "result[0][3]"}, tensor<36xui64> {jax.result_info = "result[0][4]"}, tensor<36xui64> {jax.result_info = "result[0][5]"}, tensor<36xi1> {jax.result_info = "result[0][6]"}, tensor<36xui64> {jax.result_info = "result[0][7]"}, tensor<36xui64> {jax.result_info = "result[0][8]"}, tensor<36xui64> {jax.result_info = "result[0][9]"}, tensor<36xui64> {jax.result_info = "result[1][0]"}, tensor<36xui64> {jax.result_info = "result[1][1]"}, tensor<36xui64> {jax.result_info = "result[1][2]"}, tensor<36xui64> {jax.result_info = "result[1][3]"}, tensor<36xui64> {jax.result_info = "result[1][4]"}, tensor<36xui64> {jax.result_info = "result[1][5]"}, tensor<36xi1> {jax.result_info = "result[1][6]"}, tensor<36xui64> {jax.result_info = "result[1][7]"}, tensor<36xui64> {jax.result_info = "result[1][8]"}, tensor<36xui64> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1]> : tensor<36xui64>
    %c_0 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3, 3, 64, 64, 64, 64, 64, 64, 1, 1, 1, 1, 1, 1]> : tensor<36xui64>
    %c_1 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 18446744073709551615, 18446744073709551614, 18446744073709551615, 2, 63, 0, 0, 18446744073709551615, 0, 3, 64, 1, 3, 2, 3, 6, 67, 4, 64, 63, 64, 67, 128, 65, 1, 0, 1, 4, 65, 2]> : tensor<36xui64>
    %c_2 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 1, 0, 18446744073709551613, 18446744073709551552, 18446744073709551615, 0, 0, 0, 0, 0, 0, 0, 18446744073709551613, 0, 9, 192, 3, 0, 18446744073709551552, 0, 192, 4096, 64, 0, 18446744073709551615, 0, 3, 64, 1]> : tensor<36xui64>
    %c_3 = stablehlo.constant dense<[18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 0, 1, 0, 0, 0, 0, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 0, 6148914691236517205, 0, 1, 21, 0, 0, 288230376151711743, 0, 0, 1, 0, 0, 18446744073709551615, 0, 3, 64, 1]> : tensor<36xui64>
    %c_4 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 0, 0, 0, 3, 64, 1, 0, 18446744073709551615, 0, 3, 64, 1, 0, 0, 0, 0, 1, 1, 0, 63, 0, 3, 0, 1, 0, 0, 0, 0, 0, 0]> : tensor<36xui64>
    %c_5 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 18446744073709551615, 0, 18446744073709551615, 0, 3, 64, 1, 3, 18446744073709551615, 3, 3, 64, 3, 64, 18446744073709551615, 64, 64, 64, 64, 1, 18446744073709551615, 1, 3, 64, 1]> : tensor<36xui64>
    %c_6 = stablehlo.constant dense<[0, 0, 0, 0, 0, 0, 0, 18446744073709551615, 0, 3, 64, 1, 0, 0, 0, 0, 0, 0, 0, 3, 0, 3, 3, 1, 0, 64, 0, 3, 64, 1, 0, 1, 0, 1, 1, 1]> : tensor<36xui64>
    %c_7 = stablehlo.constant dense<[false, false, false, false, false, false, true, false, true, true, true, true, false, false, false, false, false, false, true, false, true, false, false, true, true, false, true, true, false, true, true, false, true, false, false, false]> : tensor<36xi1>
    %c_8 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 0, 0, 0, 0, 0, 0, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551608, 0, 24, 512, 8, 0, 0, 0, 0, 0, 0, 0, 18446744073709551614, 0, 6, 128, 2]> : tensor<36xui64>
    %c_9 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 0, 0, 0, 0, 0, 0, 0, 18446744073709551615, 0, 3, 64, 1, 0, 2305843009213693951, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, 0, 9223372036854775807, 0, 1, 32, 0]> : tensor<36xui64>
    %c_10 = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 0, 0, 0, 0, 18446744073709551615, 0, 3, 64, 1, 0, 18446744073709551615, 0, 0, 8, 0, 0, 18446744073709551615, 0, 0, 0, 0, 0, 18446744073709551615, 0, 1, 32, 0]> : tensor<36xui64>
    %0 = stablehlo.add %c, %c_0 : tensor<36xui64>
    %1 = stablehlo.multiply %c, %c_0 : tensor<36xui64>
    %2 = stablehlo.divide %c, %c_0 : tensor<36xui64>
    %3 = stablehlo.remainder %c, %c_0 : tensor<36xui64>
    %4 = stablehlo.maximum %c, %c_0 : tensor<36xui64>
    %5 = stablehlo.minimum %c, %c_0 : tensor<36xui64>
    %6 = stablehlo.compare LT, %c, %c_0, UNSIGNED : (tensor<36xui64>, tensor<36xui64>) -> tensor<36xi1>
    %7 = stablehlo.shift_left %c, %c_0 : tensor<36xui64>
    %8 = stablehlo.shift_right_logical %c, %c_0 : tensor<36xui64>
    %9 = stablehlo.shift_right_arithmetic %c, %c_0 : tensor<36xui64>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %c_1, %c_2, %c_3, %c_4, %c_5, %c_6, %c_7, %c_8, %c_9, %c_10 : tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xi1>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>, tensor<36xi1>, tensor<36xui64>, tensor<36xui64>, tensor<36xui64>
  }
}

// case unary uint64
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xui64> {jax.result_info = "result[0][0]"}, tensor<6xui64> {jax.result_info = "result[0][1]"}, tensor<6xui64> {jax.result_info = "result[0][2]"}, tensor<6xui64> {jax.result_info = "result[0][3]"}, tensor<6xui64> {jax.result_info = "result[1][0]"}, tensor<6xui64> {jax.result_info = "result[1][1]"}, tensor<6xui64> {jax.result_info = "result[1][2]"}, tensor<6xui64> {jax.result_info = "result[1][3]"}) {
    %c = stablehlo.constant dense<[0, 18446744073709551615, 0, 3, 64, 1]> : tensor<6xui64>
    %c_0 = stablehlo.constant dense<[0, 1, 0, 18446744073709551613, 18446744073709551552, 18446744073709551615]> : tensor<6xui64>
    %c_1 = stablehlo.constant dense<[18446744073709551615, 0, 18446744073709551615, 18446744073709551612, 18446744073709551551, 18446744073709551614]> : tensor<6xui64>
    %c_2 = stablehlo.constant dense<[0, 64, 0, 2, 1, 1]> : tensor<6xui64>
    %c_3 = stablehlo.constant dense<[64, 0, 64, 62, 57, 63]> : tensor<6xui64>
    %0 = stablehlo.negate %c : tensor<6xui64>
    %1 = stablehlo.not %c : tensor<6xui64>
    %2 = stablehlo.popcnt %c : tensor<6xui64>
    %3 = stablehlo.count_leading_zeros %c : tensor<6xui64>
    return %0, %1, %2, %3, %c_0, %c_1, %c_2, %c_3 : tensor<6xui64>, tensor<6xui64>, tensor<6xui64>, tensor<6xui64>, tensor<6xui64>, tensor<6xui64>, tensor<6xui64>, tensor<6xui64>
  }
}

// case signed
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<4xi8> {jax.result_info = "result[0][0]"}, tensor<4xi8> {jax.result_info = "result[0][1]"}, tensor<4xi8> {jax.result_info = "result[1][0]"}, tensor<4xi8> {jax.result_info = "result[1][1]"}) {
    %c = stablehlo.constant dense<[-128, -3, 0, 5]> : tensor<4xi8>
    %c_0 = stablehlo.constant dense<[-128, 3, 0, 5]> : tensor<4xi8>
    %c_1 = stablehlo.constant dense<[-1, -1, 0, 1]> : tensor<4xi8>
    %0 = stablehlo.abs %c : tensor<4xi8>
    %1 = stablehlo.sign %c : tensor<4xi8>
    return %0, %1, %c_0, %c_1 : tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>
  }
}

// case unary float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<16xf64> {jax.result_info = "result[0][0]"}, tensor<16xf64> {jax.result_info = "result[0][1]"}, tensor<16xf64> {jax.result_info = "result[0][2]"}, tensor<16xf64> {jax.result_info = "result[0][3]"}, tensor<16xf64> {jax.result_info = "result[0][4]"}, tensor<16xf64> {jax.result_info = "result[0][5]"}, tensor<16xf64> {jax.result_info = "result[0][6]"}, tensor<16xf64> {jax.result_info = "result[0][7]"}, tensor<16xf64> {jax.result_info = "result[0][8]"}, tensor<16xf64> {jax.result_info = "result[0][9]"}, tensor<16xf64> {jax.result_info = "result[0][10]"}, tensor<16xf64> {jax.result_info = "result[0][11]"}, tensor<16xf64> {jax.result_info = "result[0][12]"}, tensor<16xf64> {jax.result_info = "result[0][13]"}, tensor<16xf64> {jax.result_info = "result[0][14]"}, tensor<16xf64> {jax.result_info = "result[0][15]"}, tensor<16xf64> {jax.result_info = "result[0][16]"}, tensor<16xf64> {jax.result_info = "result[0][17]"}, tensor<16xf64> {jax.result_info = "result[0][18]"}, tensor<16xf64> {jax.result_info = "result[0][19]"}, tensor<16xf64> {jax.result_info = "result[0][20]"}, tensor<16xf64> {jax.result_info = "result[0][21]"}, tensor<16xf64> {jax.result_info = "result[0][22]"}, tensor<16xf64> {jax.result_info = "result[0][23]"}, tensor<16xf64> {jax.result_info = "result[0][24]"}, tensor<16xf64> {jax.result_info = "result[0][25]"}, tensor<16xi1> {jax.result_info = "result[0][26]"}, tensor<16xf64> {jax.result_info = "result[1][0]"}, tensor<16xf64> {jax.result_info = "result[1][1]"}, tensor<16xf64> {jax.result_info = "result[1][2]"}, tensor<16xf64> {jax.result_info = "result[1][3]"}, tensor<16xf64> {jax.result_info = "result[1][4]"}, tensor<16xf64> {jax.result_info = "result[1][5]"}, tensor<16xf64> {jax.result_info = "result[1][6]"}, tensor<16xf64> {jax.result_info = "result[1][7]"}, tensor<16xf64> {jax.result_info = "result[1][8]"}, tensor<16xf64> {jax.result_info = "result[1][9]"}, tensor<16xf64> {jax.result_info = "result[1][10]"}, tensor<16xf64> {jax.result_info = "result[1][11]"}, tensor<16xf64> {jax.result_info = "result[1][12]"}, tensor<16xf64> {jax.result_info = "result[1][13]"}, tensor<16xf64> {jax.result_info = "result[1][14]"}, tensor<16xf64> {jax.result_info = "result[1][15]"}, tensor<16xf64> {jax.result_info = "result[1][16]"}, tensor<16xf64> {jax.result_info = "result[1][17]"}, tensor<16xf64> {jax.result_info = "result[1][18]"}, tensor<16xf64> {jax.result_info = "result[1][19]"}, tensor<16xf64> {jax.result_info = "result[1][20]"}, tensor<16xf64> {jax.result_info = "result[1][21]"}, tensor<16xf64> {jax.result_info = "result[1][22]"}, tensor<16xf64> {jax.result_info = "result[1][23]"}, tensor<16xf64> {jax.result_info = "result[1][24]"}, tensor<16xf64> {jax.result_info = "result[1][25]"}, tensor<16xi1> {jax.result_info = "result[1][26]"}) {
    %cst = stablehlo.constant dense<[0xFFF0000000000000, -1.000000e+30, -2.500000e+00, -1.000000e+00, -5.000000e-01, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 3.000000e-01, 0.99999999900000002, 1.000000e+00, 1.500000e+00, 3.070000e+01, 7.096000e+02, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_0 = stablehlo.constant dense<[0x7FF0000000000000, 1.000000e+30, 2.500000e+00, 1.000000e+00, 5.000000e-01, 0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 3.000000e-01, 0.99999999900000002, 1.000000e+00, 1.500000e+00, 3.070000e+01, 7.096000e+02, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_1 = stablehlo.constant dense<[-1.000000e+00, -1.000000e+00, -1.000000e+00, -1.000000e+00, -1.000000e+00, -0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_2 = stablehlo.constant dense<[0xFFF0000000000000, -1.000000e+30, -3.000000e+00, -1.000000e+00, -1.000000e+00, -0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 3.000000e+01, 7.090000e+02, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_3 = stablehlo.constant dense<[0xFFF0000000000000, -1.000000e+30, -2.000000e+00, -1.000000e+00, -0.000000e+00, -0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 2.000000e+00, 3.100000e+01, 7.100000e+02, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_4 = stablehlo.constant dense<[0xFFF0000000000000, -1.000000e+30, -3.000000e+00, -1.000000e+00, -1.000000e+00, -0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 2.000000e+00, 3.100000e+01, 7.100000e+02, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_5 = stablehlo.constant dense<[0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, -0.000000e+00, 0.000000e+00, 1.000000e-10, 0.54772255750516607, 0.99999999949999996, 1.000000e+00, 1.2247448713915889, 5.5407580708780273, 26.638318265235888, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_6 = stablehlo.constant dense<[0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF0000000000000, 0x7FF0000000000000, 1.000000e+10, 1.8257418583505538, 1.0000000005, 1.000000e+00, 0.81649658092772615, 0.1804807189211084, 0.037539907363635695, 0.000000e+00, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_7 = stablehlo.constant dense<[0xFFF0000000000000, -9999999999.999998, -1.3572088082974532, -1.000000e+00, -0.79370052598409979, -0.000000e+00, 0.000000e+00, 2.1544346900318838E-7, 0.66943295008216941, 0.99999999966666675, 1.000000e+00, 1.1447142425533317, 3.131214300864043, 8.9194457617789808, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_8 = stablehlo.constant dense<[0.000000e+00, 0.000000e+00, 0.0820849986238988, 0.36787944117144228, 0.60653065971263342, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.3498588075760032, 2.7182818257407635, 2.7182818284590455, 4.4816890703380645, 21519917121859.297, 1.4974914744969295E+308, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_9 = stablehlo.constant dense<[-1.000000e+00, -1.000000e+00, -0.91791500137610116, -0.63212055882855767, -0.39346934028736652, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.34985880757600313, 1.7182818257407635, 1.7182818284590455, 3.4816890703380645, 21519917121858.297, 1.4974914744969295E+308, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_10 = stablehlo.constant dense<[0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0xFFF0000000000000, 0xFFF0000000000000, -46.051701859880914, -1.2039728043259361, -9.9999997221806861E-10, 0.000000e+00, 0.40546510810816438, 3.4242626545931514, 6.5647014309953695, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_11 = stablehlo.constant dense<[0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0xFFF0000000000000, -0.69314718055994529, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.26236426446749106, 0.69314718005994524, 0.69314718055994529, 0.91629073187415511, 3.4563166808832348, 6.5661096835869266, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_12 = stablehlo.constant dense<[0xFFF8000000000000, -0.0093314689311758246, -0.59847214410395655, -0.8414709848078965, -0.47942553860420301, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.29552020666133955, 0.84147098426759425, 0.8414709848078965, 0.99749498660405444, -0.65631675617779039, -0.38936281202480216, 0xFFF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_13 = stablehlo.constant dense<[0xFFF8000000000000, -0.99995646089596645, -0.8011436155469337, 0.54030230586813977, 0.87758256189037276, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0.95533648912560598, 0.54030230670961066, 0.54030230586813977, 0.070737201667702906, 0.75448546411462613, 0.92108446985721049, 0xFFF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_14 = stablehlo.constant dense<[0xFFF8000000000000, 0.0093318752326624066, 0.74702229723866032, -1.5574077246549023, -0.54630248984379048, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.30933624960962325, 1.5574077212293835, 1.5574077246549023, 14.101419947171719, -0.869886548375011, -0.42272215498884963, 0xFFF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_15 = stablehlo.constant dense<[0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, -1.5707963267948966, -0.52359877559829893, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.30469265401539747, 1.5707516054359754, 1.5707963267948966, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_16 = stablehlo.constant dense<[0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 3.1415926535897931, 2.0943951023931957, 1.5707963267948966, 1.5707963267948966, 1.5707963267948966, 1.2661036727794992, 4.4721358921319356E-5, 0.000000e+00, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_17 = stablehlo.constant dense<[-1.5707963267948966, -1.5707963267948966, -1.1902899496825317, -0.78539816339744839, -0.46364760900080609, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.2914567944778671, 0.78539816289744824, 0.78539816339744839, 0.98279372324732916, 1.5382345498597119, 1.5693870830829313, 1.5707963267948966, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_18 = stablehlo.constant dense<[0xFFF0000000000000, 0xFFF0000000000000, -6.0502044810397866, -1.1752011936438016, -0.52109530549374727, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.3045202934471426, 1.1752011921007208, 1.1752011936438016, 2.1292794550948178, 10759958560929.668, 7.4874573724850584E+307, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_19 = stablehlo.constant dense<[0x7FF0000000000000, 0x7FF0000000000000, 6.1322894796636849, 1.5430806348152439, 1.1276259652063807, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.0453385141288605, 1.5430806336400427, 1.5430806348152439, 2.3524096152432477, 10759958560929.668, 7.4874573724850584E+307, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_20 = stablehlo.constant dense<[-1.000000e+00, -1.000000e+00, -0.9866142981514302, -0.76159415595576485, -0.46211715726000979, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.29131261245159085, 0.76159415553579057, 0.76159415595576485, 0.90514825364486651, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_21 = stablehlo.constant dense<[0xFFF0000000000000, -69.770699970381315, -1.6472311463710958, -0.88137358701954294, -0.48121182505960347, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.29567304756342244, 0.88137358631243634, 0.88137358701954294, 1.1947632172871094, 4.1176749844788629, 7.2578491080475631, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_22 = stablehlo.constant dense<[0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0.000000e+00, 0.96242365011920694, 4.1171444747469117, 7.2578481150623277, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_23 = stablehlo.constant dense<[0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0xFFF0000000000000, -0.54930614433405478, -0.000000e+00, 0.000000e+00, 9.9999999999999995E-21, 0.30951960420311175, 10.708206522644144, 0x7FF0000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_24 = stablehlo.constant dense<[-1.000000e+00, -1.000000e+00, -0.99959304798255499, -0.84270079294971489, -0.52049987781304652, -0.000000e+00, 0.000000e+00, 1.1283791670955125E-20, 0.32862675945912739, 0.84270079253460739, 0.84270079294971489, 0.96610514647531076, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0x7FF8000000000000]> : tensor<16xf64>
    %cst_25 = stablehlo.constant dense<[2.000000e+00, 2.000000e+00, 1.999593047982555, 1.8427007929497148, 1.5204998778130465, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0.67137324054087255, 0.15729920746539272, 0.15729920705028513, 0.033894853524689274, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0xFFF8000000000000]> : tensor<16xf64>
    %c = stablehlo.constant dense<[false, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false]> : tensor<16xi1>
    %0 = stablehlo.abs %cst : tensor<16xf64>
    %1 = stablehlo.sign %cst : tensor<16xf64>
    %2 = stablehlo.floor %cst : tensor<16xf64>
    %3 = stablehlo.ceil %cst : tensor<16xf64>
    %4 = stablehlo.round_nearest_afz %cst : tensor<16xf64>
    %5 = stablehlo.sqrt %cst : tensor<16xf64>
    %6 = stablehlo.rsqrt %cst : tensor<16xf64>
    %7 = stablehlo.cbrt %cst : tensor<16xf64>
    %8 = stablehlo.exponential %cst : tensor<16xf64>
    %9 = stablehlo.exponential_minus_one %cst : tensor<16xf64>
    %10 = stablehlo.log %cst : tensor<16xf64>
    %11 = stablehlo.log_plus_one %cst : tensor<16xf64>
    %12 = stablehlo.sine %cst : tensor<16xf64>
    %13 = stablehlo.cosine %cst : tensor<16xf64>
    %14 = stablehlo.tan %cst : tensor<16xf64>
    %15 = chlo.asin %cst : tensor<16xf64> -> tensor<16xf64>
    %16 = chlo.acos %cst : tensor<16xf64> -> tensor<16xf64>
    %17 = chlo.atan %cst : tensor<16xf64> -> tensor<16xf64>
    %18 = chlo.sinh %cst : tensor<16xf64> -> tensor<16xf64>
    %19 = chlo.cosh %cst : tensor<16xf64> -> tensor<16xf64>
    %20 = stablehlo.tanh %cst : tensor<16xf64>
    %21 = chlo.asinh %cst : tensor<16xf64> -> tensor<16xf64>
    %22 = chlo.acosh %cst : tensor<16xf64> -> tensor<16xf64>
    %23 = chlo.atanh %cst : tensor<16xf64> -> tensor<16xf64>
    %24 = chlo.erf %cst : tensor<16xf64> -> tensor<16xf64>
    %25 = chlo.erfc %cst : tensor<16xf64> -> tensor<16xf64>
    %26 = stablehlo.is_finite %cst : (tensor<16xf64>) -> tensor<16xi1>
    return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %cst_7, %cst_8, %cst_9, %cst_10, %cst_11, %cst_12, %cst_13, %cst_14, %cst_15, %cst_16, %cst_17, %cst_18, %cst_19, %cst_20, %cst_21, %cst_22, %cst_23, %cst_24, %cst_25, %c : tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xi1>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xf64>, tensor<16xi1>
  }
}

// case binary float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<49xf64> {jax.result_info = "result[0][0]"}, tensor<49xf64> {jax.result_info = "result[0][1]"}, tensor<49xf64> {jax.result_info = "result[0][2]"}, tensor<49xf64> {jax.result_info = "result[0][3]"}, tensor<49xf64> {jax.result_info = "result[0][4]"}, tensor<49xf64> {jax.result_info = "result[0][5]"}, tensor<49xi1> {jax.result_info = "result[0][6]"}, tensor<49xi1> {jax.result_info = "result[0][7]"}, tensor<49xf64> {jax.result_info = "result[1][0]"}, tensor<49xf64> {jax.result_info = "result[1][1]"}, tensor<49xf64> {jax.result_info = "result[1][2]"}, tensor<49xf64> {jax.result_info = "result[1][3]"}, tensor<49xf64> {jax.result_info = "result[1][4]"}, tensor<49xf64> {jax.result_info = "result[1][5]"}, tensor<49xi1> {jax.result_info = "result[1][6]"}, tensor<49xi1> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_0 = stablehlo.constant dense<[0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_1 = stablehlo.constant dense<[0xFFF8000000000000, 0.000000e+00, 0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, 0x7FF8000000000000, 0x7FF0000000000000, 1.000000e+00, 0.000000e+00, -0.000000e+00, -2.500000e-01, -1.500000e+00, 0x7FF8000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000, 0xFFF0000000000000, -4.000000e+00, -0.000000e+00, 0.000000e+00, 1.000000e+00, 6.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -0.66666666666666663, -0.000000e+00, 0.000000e+00, 0.16666666666666666, 1.000000e+00, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_2 = stablehlo.constant dense<[0xFFF8000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF8000000000000, -0.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 1.000000e+00, 0x7FF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF8000000000000, 0xFFF8000000000000, -0.000000e+00, -0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0x7FF8000000000000, 0xFFF8000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 0.000000e+00, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_3 = stablehlo.constant dense<[0.000000e+00, 0.000000e+00, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0.000000e+00, 0x7FF8000000000000, 0.000000e+00, 2.500000e-01, 0x7FF0000000000000, 0x7FF0000000000000, 4.000000e+00, 0.1111111111111111, 0x7FF8000000000000, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 0x7FF0000000000000, 0xFFF8000000000000, 0.000000e+00, 0.000000e+00, 0.70710678118654757, 1.7320508075688772, 0x7FF8000000000000, 0xFFF0000000000000, -8.000000e+00, -0.000000e+00, 0.000000e+00, 1.250000e-01, 2.700000e+01, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_4 = stablehlo.constant dense<[0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, -2.000000e+00, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, -0.000000e+00, -0.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 3.000000e+00, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_5 = stablehlo.constant dense<[0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, -2.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, -0.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 5.000000e-01, 0x7FF8000000000000, 0xFFF0000000000000, -2.000000e+00, -0.000000e+00, 0.000000e+00, 5.000000e-01, 3.000000e+00, 0x7FF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0xFFF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %cst_6 = stablehlo.constant dense<[-2.3561944901923448, -3.1415926535897931, -3.1415926535897931, 3.1415926535897931, 3.1415926535897931, 3.1415926535897931, 0x7FF8000000000000, -1.5707963267948966, -2.3561944901923448, -3.1415926535897931, 3.1415926535897931, 2.8966139904629289, 2.158798930342464, 0x7FF8000000000000, -1.5707963267948966, -1.5707963267948966, -3.1415926535897931, 3.1415926535897931, 1.5707963267948966, 1.5707963267948966, 0x7FF8000000000000, -1.5707963267948966, -1.5707963267948966, -0.000000e+00, 0.000000e+00, 1.5707963267948966, 1.5707963267948966, 0x7FF8000000000000, -1.5707963267948966, -1.3258176636680326, -0.000000e+00, 0.000000e+00, 0.78539816339744828, 1.4056476493802699, 0x7FF8000000000000, -1.5707963267948966, -0.5880026035475675, -0.000000e+00, 0.000000e+00, 0.16514867741462683, 0.78539816339744828, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<49xf64>
    %c = stablehlo.constant dense<[true, false, false, false, false, false, false, true, true, false, false, false, false, false, true, true, true, true, false, false, false, true, true, true, true, false, false, false, true, true, true, true, true, false, false, true, true, true, true, true, true, false, false, false, false, false, false, false, false]> : tensor<49xi1>
    %c_7 = stablehlo.constant dense<[false, true, true, true, true, true, true, true, false, true, true, true, true, true, true, true, false, false, true, true, true, true, true, false, false, true, true, true, true, true, true, true, false, true, true, true, true, true, true, true, false, true, true, true, true, true, true, true, true]> : tensor<49xi1>
    %0 = stablehlo.divide %cst, %cst_0 : tensor<49xf64>
    %1 = stablehlo.remainder %cst, %cst_0 : tensor<49xf64>
    %2 = stablehlo.power %cst, %cst_0 : tensor<49xf64>
    %3 = stablehlo.maximum %cst, %cst_0 : tensor<49xf64>
    %4 = stablehlo.minimum %cst, %cst_0 : tensor<49xf64>
    %5 = stablehlo.atan2 %cst, %cst_0 : tensor<49xf64>
    %6 = stablehlo.compare LE, %cst, %cst_0, FLOAT : (tensor<49xf64>, tensor<49xf64>) -> tensor<49xi1>
    %7 = stablehlo.compare NE, %cst, %cst_0, FLOAT : (tensor<49xf64>, tensor<49xf64>) -> tensor<49xi1>
    return %0, %1, %2, %3, %4, %5, %6, %7, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %c, %c_7 : tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xi1>, tensor<49xi1>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xf64>, tensor<49xi1>, tensor<49xi1>
  }
}

// case pow
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<5xf64> {jax.result_info = "result[0][0]"}, tensor<5xf64> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[1.0000000001, -0.99999990000000005, 0.98999999999999999, 1.000000e-100, -3.000000e+00]> : tensor<5xf64>
    %cst_0 = stablehlo.constant dense<[1.000000e+10, 0xC1CDCD6500800000, 5.000250e+03, -2.500000e+00, 7.000000e+00]> : tensor<5xf64>
    %cst_1 = stablehlo.constant dense<[2.7182820532347876, -2.6881307097580773E+43, 1.4958284408475878E-22, 9.9999999999999992E+249, -2.187000e+03]> : tensor<5xf64>
    %0 = stablehlo.power %cst, %cst_0 : tensor<5xf64>
    return %0, %cst_1 : tensor<5xf64>, tensor<5xf64>
  }
}

// case special
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<11xf64> {jax.result_info = "result[0][0]"}, tensor<11xf64> {jax.result_info = "result[0][1]"}, tensor<11xf64> {jax.result_info = "result[0][2]"}, tensor<11xf64> {jax.result_info = "result[1][0]"}, tensor<11xf64> {jax.result_info = "result[1][1]"}, tensor<11xf64> {jax.result_info = "result[1][2]"}) {
    %cst = stablehlo.constant dense<[-7.300000e+00, -2.000000e+00, -4.000000e-01, 0.000000e+00, 1.000000e-02, 1.000000e+00, 2.500000e+00, 2.400000e+01, 2.600000e+01, 1.000000e+05, 0x7FF8000000000000]> : tensor<11xf64>
    %cst_0 = stablehlo.constant dense<[-7.7791016298268536, 0x7FF0000000000000, 1.3145245899433895, 0x7FF0000000000000, 4.5994798780420201, 0.000000e+00, 0.28468287047291962, 51.606675567764377, 58.003605222980518, 1051287.7089736571, 0x7FF8000000000000]> : tensor<11xf64>
    %cst_1 = stablehlo.constant dense<[4.3373073055100502, 0x7FF8000000000000, 0.9593807861068101, 0x7FF8000000000000, -100.56088545786868, -0.57721566490153342, 0.70315664064524375, 3.157075846185307, 3.2387425128519736, 11.512920464961894, 0x7FF8000000000000]> : tensor<11xf64>
    %cst_2 = stablehlo.constant dense<[-0.13969579150331671, -0.21526928924893771, -0.13676322429582918, 0.000000e+00, 0.0049503110471182761, 0.2079104153497085, 0.20658464953126654, 0.080144139276534742, 0.077096524569666244, 0.0012615615301218169, 0x7FF8000000000000]> : tensor<11xf64>
    %0 = chlo.lgamma %cst : tensor<11xf64> -> tensor<11xf64>
    %1 = chlo.digamma %cst : tensor<11xf64> -> tensor<11xf64>
    %2 = chlo.bessel_i1e %cst : tensor<11xf64> -> tensor<11xf64>
    return %0, %1, %2, %cst_0, %cst_1, %cst_2 : tensor<11xf64>, tensor<11xf64>, tensor<11xf64>, tensor<11xf64>, tensor<11xf64>, tensor<11xf64>
  }
}

// case erf_inv
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<7xf64> {jax.result_info = "result[0][0]"}, tensor<7xf64> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[-1.000000e+00, -0.99899999999999999, -3.000000e-01, 1.000000e-30, 9.000000e-01, 1.000000e+00, 2.000000e+00]> : tensor<7xf64>
    %cst_0 = stablehlo.constant dense<[0xFFF0000000000000, -2.3267537655135273, -0.27246271472675437, 8.8622692545275812E-31, 1.163087153676674, 0x7FF0000000000000, 0xFFF8000000000000]> : tensor<7xf64>
    %0 = chlo.erf_inv %cst : tensor<7xf64> -> tensor<7xf64>
    return %0, %cst_0 : tensor<7xf64>, tensor<7xf64>
  }
}

// case zeta
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<9xf64> {jax.result_info = "result[0][0]"}, tensor<9xf64> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[1.000000e+00, 5.000000e-01, 2.000000e+00, 3.000000e+00, 2.000000e+00, 3.000000e+00, 2.500000e+00, 1.100000e+00, 4.000000e+01]> : tensor<9xf64>
    %cst_0 = stablehlo.constant dense<[2.000000e+00, 2.000000e+00, 0.000000e+00, -1.000000e+00, 1.000000e+00, -1.250000e+00, -1.500000e+00, 3.000000e+02, 1.500000e+00]> : tensor<9xf64>
    %cst_1 = stablehlo.constant dense<[0x7FF0000000000000, 0x7FF8000000000000, 0x7FF0000000000000, 0x7FF8000000000000, 1.6449340668482264, -61.860683391831174, 0x7FF8000000000000, 5.6540584675874888, 9.0437726959059028E-8]> : tensor<9xf64>
    %0 = chlo.zeta %cst, %cst_0 : tensor<9xf64>, tensor<9xf64> -> tensor<9xf64>
    return %0, %cst_1 : tensor<9xf64>, tensor<9xf64>
  }
}

// case polygamma
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xf64> {jax.result_info = "result[0][0]"}, tensor<6xf64> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[0.000000e+00, 1.000000e+00, 1.000000e+00, 2.000000e+00, 5.000000e+00, 1.500000e+00]> : tensor<6xf64>
    %cst_0 = stablehlo.constant dense<[0.69999999999999996, -1.000000e+00, -1.500000e+00, 3.000000e+00, 2.000000e-01, 1.000000e+00]> : tensor<6xf64>
    %cst_1 = stablehlo.constant dense<[-1.2200235536979354, 0x7FF0000000000000, 9.3792466449891218, -0.15411380631918839, 1875041.3896784184, 0x7FF8000000000000]> : tensor<6xf64>
    %0 = chlo.polygamma %cst, %cst_0 : tensor<6xf64>, tensor<6xf64> -> tensor<6xf64>
    return %0, %cst_1 : tensor<6xf64>, tensor<6xf64>
  }
}

// case bits float16
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<7xf16> {jax.result_info = "result[0][0]"}, tensor<7xf16> {jax.result_info = "result[0][1]"}, tensor<7xf16> {jax.result_info = "result[1][0]"}, tensor<7xf16> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[0xFC00, -3.000000e+00, 1.234380e+00, 1.000400e-03, 2.558750e+02, 6.550400e+04, 0x7E00]> : tensor<7xf16>
    %cst_0 = stablehlo.constant dense<[0x7E00, -2.998050e+00, 1.235350e+00, 1.000400e-03, 2.557500e+02, 6.547200e+04, 0x7E00]> : tensor<7xf16>
    %cst_1 = stablehlo.constant dense<[0xFC00, -3.000000e+00, 1.250000e+00, 0.000000e+00, 0x7C00, 0x7C00, 0x7E00]> : tensor<7xf16>
    %0 = stablehlo.reverse %cst, dims = [0] : tensor<7xf16>
    %1 = chlo.next_after %cst, %0 : tensor<7xf16>, tensor<7xf16> -> tensor<7xf16>
    %2 = stablehlo.reduce_precision %cst, format = e4m3 : tensor<7xf16>
    return %1, %2, %cst_0, %cst_1 : tensor<7xf16>, tensor<7xf16>, tensor<7xf16>, tensor<7xf16>
  }
}

// case bits bfloat16
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<7xbf16> {jax.result_info = "result[0][0]"}, tensor<7xbf16> {jax.result_info = "result[0][1]"}, tensor<7xbf16> {jax.result_info = "result[1][0]"}, tensor<7xbf16> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[0xFF80, -3.000000e+00, 1.234380e+00, 9.994500e-04, 2.560000e+02, 6.553600e+04, 0x7FC0]> : tensor<7xbf16>
    %cst_0 = stablehlo.constant dense<[0x7FC0, -2.984380e+00, 1.242190e+00, 9.994500e-04, 2.550000e+02, 6.528000e+04, 0x7FC0]> : tensor<7xbf16>
    %cst_1 = stablehlo.constant dense<[0xFF80, -3.000000e+00, 1.250000e+00, 0.000000e+00, 0x7F80, 0x7F80, 0x7FC0]> : tensor<7xbf16>
    %0 = stablehlo.reverse %cst, dims = [0] : tensor<7xbf16>
    %1 = chlo.next_after %cst, %0 : tensor<7xbf16>, tensor<7xbf16> -> tensor<7xbf16>
    %2 = stablehlo.reduce_precision %cst, format = e4m3 : tensor<7xbf16>
    return %1, %2, %cst_0, %cst_1 : tensor<7xbf16>, tensor<7xbf16>, tensor<7xbf16>, tensor<7xbf16>
  }
}

// case bits float32
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<7xf32> {jax.result_info = "result[0][0]"}, tensor<7xf32> {jax.result_info = "result[0][1]"}, tensor<7xf32> {jax.result_info = "result[1][0]"}, tensor<7xf32> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[0xFF800000, -3.000000e+00, 1.234500e+00, 1.000000e-03, 2.559000e+02, 6.550400e+04, 0x7FC00000]> : tensor<7xf32>
    %cst_0 = stablehlo.constant dense<[0x7FC00000, -2.99999976, 1.23450017, 1.000000e-03, 255.899979, 65503.9961, 0x7FC00000]> : tensor<7xf32>
    %cst_1 = stablehlo.constant dense<[0xFF800000, -3.000000e+00, 1.250000e+00, 0.000000e+00, 0x7F800000, 0x7F800000, 0x7FC00000]> : tensor<7xf32>
    %0 = stablehlo.reverse %cst, dims = [0] : tensor<7xf32>
    %1 = chlo.next_after %cst, %0 : tensor<7xf32>, tensor<7xf32> -> tensor<7xf32>
    %2 = stablehlo.reduce_precision %cst, format = e4m3 : tensor<7xf32>
    return %1, %2, %cst_0, %cst_1 : tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>
  }
}

// case convert floats
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<8xi1> {jax.result_info = "result[0][0]"}, tensor<8xi8> {jax.result_info = "result[0][1]"}, tensor<8xui8> {jax.result_info = "result[0][2]"}, tensor<8xi32> {jax.result_info = "result[0][3]"}, tensor<8xui64> {jax.result_info = "result[0][4]"}, tensor<8xf16> {jax.result_info = "result[0][5]"}, tensor<8xbf16> {jax.result_info = "result[0][6]"}, tensor<8xf32> {jax.result_info = "result[0][7]"}, tensor<8xi1> {jax.result_info = "result[1][0]"}, tensor<8xi8> {jax.result_info = "result[1][1]"}, tensor<8xui8> {jax.result_info = "result[1][2]"}, tensor<8xi32> {jax.result_info = "result[1][3]"}, tensor<8xui64> {jax.result_info = "result[1][4]"}, tensor<8xf16> {jax.result_info = "result[1][5]"}, tensor<8xbf16> {jax.result_info = "result[1][6]"}, tensor<8xf32> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[0xFFF0000000000000, -2.009000e+02, -9.000000e-01, 0.000000e+00, 2.500000e+00, 2.570000e+02, 1.000000e+19, 0x7FF8000000000000]> : tensor<8xf64>
    %c = stablehlo.constant dense<[true, true, true, false, true, true, true, true]> : tensor<8xi1>
    %c_0 = stablehlo.constant dense<[-128, -128, 0, 0, 2, 127, 127, 0]> : tensor<8xi8>
    %c_1 = stablehlo.constant dense<[0, 0, 0, 0, 2, 255, 255, 0]> : tensor<8xui8>
    %c_2 = stablehlo.constant dense<[-2147483648, -200, 0, 0, 2, 257, 2147483647, 0]> : tensor<8xi32>
    %c_3 = stablehlo.constant dense<[0, 0, 0, 0, 2, 257, 10000000000000000000, 0]> : tensor<8xui64>
    %cst_4 = stablehlo.constant dense<[0xFC00, -2.008750e+02, -8.999020e-01, 0.000000e+00, 2.500000e+00, 2.570000e+02, 0x7C00, 0x7E00]> : tensor<8xf16>
    %cst_5 = stablehlo.constant dense<[0xFF80, -2.010000e+02, -8.984370e-01, 0.000000e+00, 2.500000e+00, 2.560000e+02, 1.001600e+19, 0x7FC0]> : tensor<8xbf16>
    %cst_6 = stablehlo.constant dense<[0xFF800000, -2.009000e+02, -0.899999976, 0.000000e+00, 2.500000e+00, 2.570000e+02, 9.99999998E+18, 0x7FC00000]> : tensor<8xf32>
    %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %0 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<8xf64>
    %1 = stablehlo.compare NE, %cst, %0, FLOAT : (tensor<8xf64>, tensor<8xf64>) -> tensor<8xi1>
    %2 = stablehlo.convert %1 : tensor<8xi1>
    %3 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xi8>
    %4 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xui8>
    %5 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xi32>
    %6 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xui64>
    %7 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xf16>
    %8 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xbf16>
    %9 = stablehlo.convert %cst : (tensor<8xf64>) -> tensor<8xf32>
    return %2, %3, %4, %5, %6, %7, %8, %9, %c, %c_0, %c_1, %c_2, %c_3, %cst_4, %cst_5, %cst_6 : tensor<8xi1>, tensor<8xi8>, tensor<8xui8>, tensor<8xi32>, tensor<8xui64>, tensor<8xf16>, tensor<8xbf16>, tensor<8xf32>, tensor<8xi1>, tensor<8xi8>, tensor<8xui8>, tensor<8xi32>, tensor<8xui64>, tensor<8xf16>, tensor<8xbf16>, tensor<8xf32>
  }
}

// case convert integers
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<5xi1> {jax.result_info = "result[0][0]"}, tensor<5xi8> {jax.result_info = "result[0][1]"}, tensor<5xui8> {jax.result_info = "result[0][2]"}, tensor<5xi32> {jax.result_info = "result[0][3]"}, tensor<5xui64> {jax.result_info = "result[0][4]"}, tensor<5xf16> {jax.result_info = "result[0][5]"}, tensor<5xbf16> {jax.result_info = "result[0][6]"}, tensor<5xf32> {jax.result_info = "result[0][7]"}, tensor<5xi1> {jax.result_info = "result[1][0]"}, tensor<5xi8> {jax.result_info = "result[1][1]"}, tensor<5xui8> {jax.result_info = "result[1][2]"}, tensor<5xi32> {jax.result_info = "result[1][3]"}, tensor<5xui64> {jax.result_info = "result[1][4]"}, tensor<5xf16> {jax.result_info = "result[1][5]"}, tensor<5xbf16> {jax.result_info = "result[1][6]"}, tensor<5xf32> {jax.result_info = "result[1][7]"}) {
    %c = stablehlo.constant dense<[-129, -1, 0, 2051, 1152921573326323713]> : tensor<5xi64>
    %c_0 = stablehlo.constant dense<[true, true, false, true, true]> : tensor<5xi1>
    %c_1 = stablehlo.constant dense<[127, -1, 0, 3, 1]> : tensor<5xi8>
    %c_2 = stablehlo.constant dense<[127, 255, 0, 3, 1]> : tensor<5xui8>
    %c_3 = stablehlo.constant dense<[-129, -1, 0, 2051, 1]> : tensor<5xi32>
    %c_4 = stablehlo.constant dense<[18446744073709551487, 18446744073709551615, 0, 2051, 1152921573326323713]> : tensor<5xui64>
    %cst = stablehlo.constant dense<[-1.290000e+02, -1.000000e+00, 0.000000e+00, 2.052000e+03, 0x7C00]> : tensor<5xf16>
    %cst_5 = stablehlo.constant dense<[-1.290000e+02, -1.000000e+00, 0.000000e+00, 2.048000e+03, 1.152920e+18]> : tensor<5xbf16>
    %cst_6 = stablehlo.constant dense<[-1.290000e+02, -1.000000e+00, 0.000000e+00, 2.051000e+03, 1.15292164E+18]> : tensor<5xf32>
    %c_7 = stablehlo.constant dense<0> : tensor<i64>
    %0 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i64>) -> tensor<5xi64>
    %1 = stablehlo.compare NE, %c, %0, SIGNED : (tensor<5xi64>, tensor<5xi64>) -> tensor<5xi1>
    %2 = stablehlo.convert %1 : tensor<5xi1>
    %3 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xi8>
    %4 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xui8>
    %5 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xi32>
    %6 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xui64>
    %7 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xf16>
    %8 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xbf16>
    %9 = stablehlo.convert %c : (tensor<5xi64>) -> tensor<5xf32>
    return %2, %3, %4, %5, %6, %7, %8, %9, %c_0, %c_1, %c_2, %c_3, %c_4, %cst, %cst_5, %cst_6 : tensor<5xi1>, tensor<5xi8>, tensor<5xui8>, tensor<5xi32>, tensor<5xui64>, tensor<5xf16>, tensor<5xbf16>, tensor<5xf32>, tensor<5xi1>, tensor<5xi8>, tensor<5xui8>, tensor<5xi32>, tensor<5xui64>, tensor<5xf16>, tensor<5xbf16>, tensor<5xf32>
  }
}

// case bitcast
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x8xui8> {jax.result_info = "result[0][0]"}, tensor<2x1xi64> {jax.result_info = "result[0][1]"}, tensor<2x8xui8> {jax.result_info = "result[1][0]"}, tensor<2x1xi64> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[-1.000000e+00, 0.000000e+00], [5.000000e+00, 9.000000e+00]]> : tensor<2x2xf32>
    %c = stablehlo.constant dense<[[0, 0, 128, 191, 0, 0, 0, 0], [0, 0, 160, 64, 0, 0, 16, 65]]> : tensor<2x8xui8>
    %c_0 = stablehlo.constant dense<[[3212836864], [4688247213176913920]]> : tensor<2x1xi64>
    %0 = stablehlo.bitcast_convert %cst : (tensor<2x2xf32>) -> tensor<2x2x4xui8>
    %1 = stablehlo.reshape %0 : (tensor<2x2x4xui8>) -> tensor<2x8xui8>
    %2 = stablehlo.reshape %cst : (tensor<2x2xf32>) -> tensor<2x1x2xf32>
    %3 = stablehlo.bitcast_convert %2 : (tensor<2x1x2xf32>) -> tensor<2x1xi64>
    return %1, %3, %c, %c_0 : tensor<2x8xui8>, tensor<2x1xi64>, tensor<2x8xui8>, tensor<2x1xi64>
  }
}

// case unary complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<48xf64> {jax.result_info = "result[0][0]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][2]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][3]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][4]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][5]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][6]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][7]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][8]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][9]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][10]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][11]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][12]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][13]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][14]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][15]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][16]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][17]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][18]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[0][19]"}, tensor<48xf64> {jax.result_info = "result[1][0]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][1]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][2]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][3]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][4]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][5]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][6]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][7]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][8]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][9]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][10]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][11]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][12]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][13]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][14]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][15]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][16]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][17]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][18]"}, tensor<48xcomplex<f64>> {jax.result_info = "result[1][19]"}) {
    %cst = stablehlo.constant dense<[(0xFFF0000000000000,-3.000000e+00), (0xFFF0000000000000,-0.000000e+00), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,1.000000e-10), (0xFFF0000000000000,8.000000e-01), (0xFFF0000000000000,0x7FF0000000000000), (-2.000000e+00,-3.000000e+00), (-2.000000e+00,-0.000000e+00), (-2.000000e+00,0.000000e+00), (-2.000000e+00,1.000000e-10), (-2.000000e+00,8.000000e-01), (-2.000000e+00,0x7FF0000000000000), (-1.000000e+00,-3.000000e+00), (-1.000000e+00,-0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,1.000000e-10), (-1.000000e+00,8.000000e-01), (-1.000000e+00,0x7FF0000000000000), (-0.000000e+00,-3.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,0.000000e+00), (-0.000000e+00,1.000000e-10), (-0.000000e+00,8.000000e-01), (-0.000000e+00,0x7FF0000000000000), (1.000000e-09,-3.000000e+00), (1.000000e-09,-0.000000e+00), (1.000000e-09,0.000000e+00), (1.000000e-09,1.000000e-10), (1.000000e-09,8.000000e-01), (1.000000e-09,0x7FF0000000000000), (6.000000e-01,-3.000000e+00), (6.000000e-01,-0.000000e+00), (6.000000e-01,0.000000e+00), (6.000000e-01,1.000000e-10), (6.000000e-01,8.000000e-01), (6.000000e-01,0x7FF0000000000000), (7.100000e+02,-3.000000e+00), (7.100000e+02,-0.000000e+00), (7.100000e+02,0.000000e+00), (7.100000e+02,1.000000e-10), (7.100000e+02,8.000000e-01), (7.100000e+02,0x7FF0000000000000), (9.9999999999999996E+199,-3.000000e+00), (9.9999999999999996E+199,-0.000000e+00), (9.9999999999999996E+199,0.000000e+00), (9.9999999999999996E+199,1.000000e-10), (9.9999999999999996E+199,8.000000e-01), (9.9999999999999996E+199,0x7FF0000000000000)]> : tensor<48xcomplex<f64>>
    %c = stablehlo.constant dense<true> : tensor<48xi1>
    %c_0 = stablehlo.constant dense<[false, false, false, false, false, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_1 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_2 = stablehlo.constant dense<[true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true]> : tensor<48xi1>
    %c_3 = stablehlo.constant dense<[true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_4 = stablehlo.constant dense<[true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, false, false, false, false, false, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_5 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_6 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_7 = stablehlo.constant dense<[false, false, false, false, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true]> : tensor<48xi1>
    %c_8 = stablehlo.constant dense<[false, false, false, false, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true]> : tensor<48xi1>
    %c_9 = stablehlo.constant dense<[false, false, false, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true]> : tensor<48xi1>
    %c_10 = stablehlo.constant dense<[true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, false, false, false, false, false, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_11 = stablehlo.constant dense<[true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_12 = stablehlo.constant dense<[true, true, true, true, true, true, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false, true, true, true, true, true, false]> : tensor<48xi1>
    %c_13 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_14 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_15 = stablehlo.constant dense<[true, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, true, true, true]> : tensor<48xi1>
    %c_16 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_17 = stablehlo.constant dense<true> : tensor<48xi1>
    %c_18 = stablehlo.constant dense<[true, false, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, true, false, false, true, true, true]> : tensor<48xi1>
    %cst_19 = stablehlo.constant dense<[0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 3.6055512754639896, 2.000000e+00, 2.000000e+00, 2.000000e+00, 2.1540659228538015, 0x7FF0000000000000, 3.1622776601683795, 1.000000e+00, 1.000000e+00, 1.000000e+00, 1.2806248474865698, 0x7FF0000000000000, 3.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e-10, 8.000000e-01, 0x7FF0000000000000, 3.000000e+00, 1.000000e-09, 1.000000e-09, 1.004987562112089E-9, 8.000000e-01, 0x7FF0000000000000, 3.0594117081556709, 6.000000e-01, 6.000000e-01, 6.000000e-01, 1.000000e+00, 0x7FF0000000000000, 710.00633799988009, 7.100000e+02, 7.100000e+02, 7.100000e+02, 710.00045070408225, 0x7FF0000000000000, 9.9999999999999996E+199, 9.9999999999999996E+199, 9.9999999999999996E+199, 9.9999999999999996E+199, 9.9999999999999996E+199, 0x7FF0000000000000]> : tensor<48xf64>
    %cst_20 = stablehlo.constant dense<[(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-0.55470019622522904,-0.83205029433784361), (-1.000000e+00,-0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,5.000000e-11), (-0.92847669088525941,0.37139067635410378), (0.000000e+00,0.000000e+00), (-0.31622776601683794,-0.94868329805051377), (-1.000000e+00,-0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,1.000000e-10), (-0.78086880944303027,0.62469504755442429), (0.000000e+00,0.000000e+00), (-0.000000e+00,-1.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,0.000000e+00), (-0.000000e+00,1.000000e+00), (-0.000000e+00,1.000000e+00), (0.000000e+00,0.000000e+00), (3.3333333333333337E-10,-1.000000e+00), (1.000000e+00,-0.000000e+00), (1.000000e+00,0.000000e+00), (0.99503719020998926,0.099503719020998915), (1.250000e-09,1.000000e+00), (0.000000e+00,0.000000e+00), (0.19611613513818402,-0.98058067569092022), (1.000000e+00,-0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,1.6666666666666669E-10), (6.000000e-01,8.000000e-01), (0.000000e+00,0.000000e+00), (0.99999107331929182,-0.0042253143943068667), (1.000000e+00,-0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,1.4084507042253522E-13), (0.99999936520592092,0.0011267598481193475), (0.000000e+00,0.000000e+00), (1.000000e+00,-3.000000e-200), (1.000000e+00,-0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,1.000000e-210), (1.000000e+00,8.000000000000001E-201), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_21 = stablehlo.constant dense<[(0.000000e+00,0xFFF0000000000000), (0.000000e+00,0x7FF0000000000000), (0.000000e+00,0x7FF0000000000000), (0.000000e+00,0x7FF0000000000000), (0.000000e+00,0x7FF0000000000000), (0x7FF0000000000000,0x7FF0000000000000), (0.89597747612983814,-1.6741492280355401), (0.000000e+00,1.4142135623730951), (0.000000e+00,1.4142135623730951), (3.5355339059327376E-11,1.4142135623730951), (0.27754812452420002,1.4411915075474531), (0x7FF0000000000000,0x7FF0000000000000), (1.0397782600555705,-1.442615274452683), (0.000000e+00,1.000000e+00), (0.000000e+00,1.000000e+00), (5.000000e-11,1.000000e+00), (0.37458299980549686,1.0678541210030914), (0x7FF0000000000000,0x7FF0000000000000), (1.2247448713915889,-1.2247448713915892), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (7.0710678118654756E-6,7.0710678118654756E-6), (0.63245553203367588,0.63245553203367588), (0x7FF0000000000000,0x7FF0000000000000), (1.2247448715957132,-1.2247448711874649), (3.1622776601683795E-5,0.000000e+00), (3.1622776601683795E-5,0.000000e+00), (3.1662182190367809E-5,1.5791710027873846E-6), (0.63245553242896058,0.63245553163839119), (0x7FF0000000000000,0x7FF0000000000000), (1.3526662020165343,-1.1089210314886426), (0.7745966692414834,0.000000e+00), (0.7745966692414834,0.000000e+00), (0.7745966692414834,6.4549722436790287E-11), (0.89442719099991586,0.44721359549995798), (0x7FF0000000000000,0x7FF0000000000000), (26.645884654106347,-0.056293871247725225), (26.645825188948457,0.000000e+00), (26.645825188948457,0.000000e+00), (26.645825188948457,1.8764665626020037E-12), (26.645829417603817,0.015011730118475361), (0x7FF0000000000000,0x7FF0000000000000), (1.000000e+100,-1.500000e-100), (1.000000e+100,0.000000e+00), (1.000000e+100,0.000000e+00), (1.000000e+100,5.000000e-111), (1.000000e+100,4.000000e-101), (0x7FF0000000000000,0x7FF0000000000000)]> : tensor<48xcomplex<f64>>
    %cst_22 = stablehlo.constant dense<[(-0.000000e+00,0.000000e+00), (-0.000000e+00,0.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,-0.000000e+00), (0.24849944091130344,0.46432545265081493), (4.3297802811774658E-17,0.70710678118654746), (4.3297802811774658E-17,-0.70710678118654746), (1.7677714290123434E-11,-0.70710678118654746), (0.12884848210981958,-0.66905636092979881), (0.000000e+00,-0.000000e+00), (0.32880675633024792,0.45619500546193958), (6.123233995736766E-17,1.000000e+00), (6.123233995736766E-17,-1.000000e+00), (5.000006536935851E-11,-1.000000e+00), (0.29250018109571713,-0.83385397612651757), (0.000000e+00,-0.000000e+00), (0.40824829046386307,0.40824829046386302), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (70710.678118654745,-70710.67811865473), (0.79056941504209488,-0.79056941504209477), (0.000000e+00,-0.000000e+00), (0.40824829053190442,0.40824829039582167), (31622.776601683792,0.000000e+00), (31622.776601683792,-0.000000e+00), (31505.048802620346,-1571.3338774746499), (0.79056941553620075,-0.7905694145479889), (0.000000e+00,-0.000000e+00), (0.44213277945254803,0.36246217811500192), (1.2909944487358056,0.000000e+00), (1.2909944487358056,-0.000000e+00), (1.2909944487358056,-1.0758287072798382E-10), (0.89442719099991586,-0.44721359549995798), (0.000000e+00,-0.000000e+00), (0.037529079992678668,7.9286434831423621E-5), (0.037529331252040075,0.000000e+00), (0.037529331252040075,-0.000000e+00), (0.037529331252040075,-2.6429106515521182E-15), (0.037529313384491642,-2.1143268435377409E-5), (0.000000e+00,-0.000000e+00), (1.000000e-100,1.500000e-300), (1.000000e-100,0.000000e+00), (1.000000e-100,-0.000000e+00), (1.000000e-100,-0.000000e+00), (1.000000e-100,-4.000000e-301), (0.000000e+00,-0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_23 = stablehlo.constant dense<[(-0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-0.13398091492954262,-0.019098516261135196), (0.1353352832366127,0.000000e+00), (0.1353352832366127,0.000000e+00), (0.1353352832366127,1.3533528323661271E-11), (0.094288999842347024,0.097083589743396203), (0.000000e+00,0.000000e+00), (-0.36419788641329282,-0.051915149703173381), (0.36787944117144228,0.000000e+00), (0.36787944117144228,0.000000e+00), (0.36787944117144228,3.6787944117144231E-11), (0.25630407489502965,0.26390055784104677), (0.000000e+00,0.000000e+00), (-0.98999249660044542,-0.14112000805986721), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,1.000000e-10), (0.69670670934716539,0.71735609089952279), (0.000000e+00,0.000000e+00), (-0.98999249759043795,-0.14112000820098725), (1.0000000010000001,0.000000e+00), (1.0000000010000001,0.000000e+00), (1.0000000010000001,1.0000000010000001E-10), (0.69670671004387219,0.71735609161687897), (0.000000e+00,0.000000e+00), (-1.8038839403012086,-0.25713741979714422), (1.8221188003905089,0.000000e+00), (1.8221188003905089,0.000000e+00), (1.8221188003905089,1.822118800390509E-10), (1.269482393459676,1.3071080198026632), (0.000000e+00,0.000000e+00), (0xFFF0000000000000,-3.152613594064419E+307), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,2.2339947661617116E+298), (1.5564391422313161E+308,1.602569752543759E+308), (0.000000e+00,0.000000e+00), (0xFFF0000000000000,0xFFF0000000000000), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0x7FF0000000000000), (0x7FF0000000000000,0x7FF0000000000000), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_24 = stablehlo.constant dense<[(-1.000000e+00,-0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-1.1339809149295426,-0.019098516261135196), (-0.8646647167633873,0.000000e+00), (-0.8646647167633873,0.000000e+00), (-0.8646647167633873,1.3533528323661271E-11), (-0.90571100015765293,0.097083589743396203), (0.000000e+00,0.000000e+00), (-1.3641978864132929,-0.051915149703173388), (-0.63212055882855767,0.000000e+00), (-0.63212055882855767,0.000000e+00), (-0.63212055882855767,3.6787944117144238E-11), (-0.74369592510497029,0.26390055784104682), (0.000000e+00,0.000000e+00), (-1.9899924966004454,-0.14112000805986721), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-5.0000000000000005E-21,1.000000e-10), (-0.30329329065283461,0.71735609089952279), (0.000000e+00,0.000000e+00), (-1.9899924975904379,-0.14112000820098725), (1.0000000005000001E-9,0.000000e+00), (1.0000000005000001E-9,0.000000e+00), (1.000000000495E-9,1.0000000010000001E-10), (-0.30329328995612792,0.71735609161687897), (0.000000e+00,0.000000e+00), (-2.8038839403012084,-0.25713741979714422), (0.82211880039050889,0.000000e+00), (0.82211880039050889,0.000000e+00), (0.82211880039050889,1.822118800390509E-10), (0.26948239345967595,1.3071080198026632), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0xFFF0000000000000,0xFFF0000000000000), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0x7FF0000000000000), (0x7FF0000000000000,0x7FF0000000000000), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_25 = stablehlo.constant dense<[(0x7FF0000000000000,-3.1415926535897931), (0x7FF0000000000000,-3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,2.3561944901923448), (1.2824746787307684,-2.158798930342464), (0.69314718055994529,-3.1415926535897931), (0.69314718055994529,3.1415926535897931), (0.69314718055994529,3.1415926535397931), (0.76735718311908196,2.7610862764774282), (0x7FF0000000000000,1.5707963267948966), (1.151292546497023,-1.8925468811915389), (0.000000e+00,-3.1415926535897931), (0.000000e+00,3.1415926535897931), (5.0000000000000005E-21,3.1415926534897931), (0.24734812091805355,2.4668517113662407), (0x7FF0000000000000,1.5707963267948966), (1.0986122886681098,-1.5707963267948966), (0xFFF0000000000000,-3.1415926535897931), (0xFFF0000000000000,3.1415926535897931), (-23.025850929940457,1.5707963267948966), (-0.22314355131420957,1.5707963267948966), (0x7FF0000000000000,1.5707963267948966), (1.0986122886681098,-1.5707963264615632), (-20.72326583694641,-0.000000e+00), (-20.72326583694641,0.000000e+00), (-20.718290671519828,0.099668652491162024), (-0.22314355131420957,1.5707963255448967), (0x7FF0000000000000,1.5707963267948966), (1.1182226452447503,-1.3734007669450159), (-0.51082562376599072,-0.000000e+00), (-0.51082562376599072,0.000000e+00), (-0.51082562376599072,1.6666666666666669E-10), (2.2204460492503132E-17,0.9272952180016123), (0x7FF0000000000000,1.5707963267948966), (6.5652738967559126,-0.0042253269670292568), (6.5652649700353614,-0.000000e+00), (6.5652649700353614,0.000000e+00), (6.5652649700353614,1.4084507042253522E-13), (6.5652656048296416,0.0011267600865395681), (0x7FF0000000000000,1.5707963267948966), (460.51701859880916,-3.000000e-200), (460.51701859880916,-0.000000e+00), (460.51701859880916,0.000000e+00), (460.51701859880916,1.000000e-210), (460.51701859880916,8.000000000000001E-201), (0x7FF0000000000000,1.5707963267948966)]> : tensor<48xcomplex<f64>>
    %cst_26 = stablehlo.constant dense<[(0x7FF0000000000000,-3.1415926535897931), (0x7FF0000000000000,-3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,2.3561944901923448), (1.151292546497023,-1.8925468811915389), (0.000000e+00,-3.1415926535897931), (0.000000e+00,3.1415926535897931), (5.0000000000000005E-21,3.1415926534897931), (0.24734812091805355,2.4668517113662407), (0x7FF0000000000000,1.5707963267948966), (1.0986122886681098,-1.5707963267948966), (0xFFF0000000000000,-0.000000e+00), (0xFFF0000000000000,0.000000e+00), (-23.025850929940457,1.5707963267948966), (-0.22314355131420957,1.5707963267948966), (0x7FF0000000000000,1.5707963267948966), (1.151292546497023,-1.2490457723982544), (0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (5.0000000000000005E-21,1.000000e-10), (0.24734812091805355,0.67474094222355274), (0x7FF0000000000000,1.5707963267948966), (1.151292546597023,-1.2490457720982544), (9.9999999950000019E-10,-0.000000e+00), (9.9999999950000019E-10,0.000000e+00), (9.9999999950500009E-10,9.9999999899999993E-11), (0.24734812152780963,0.67474094173574772), (0x7FF0000000000000,1.5707963267948966), (1.2237754316221157,-1.0808390005411683), (0.47000362924573547,-0.000000e+00), (0.47000362924573547,0.000000e+00), (0.47000362924573547,6.250000e-11), (0.58157540490284043,0.46364760900080609), (0x7FF0000000000000,1.5707963267948966), (6.566681331431349,-0.0042193842430034876), (6.5666724298032406,-0.000000e+00), (6.5666724298032406,0.000000e+00), (6.5666724298032406,1.4064697609001408E-13), (6.5666730628131402,0.0011251753338885557), (0x7FF0000000000000,1.5707963267948966), (460.51701859880916,-3.000000e-200), (460.51701859880916,-0.000000e+00), (460.51701859880916,0.000000e+00), (460.51701859880916,1.000000e-210), (460.51701859880916,8.000000000000001E-201), (0x7FF0000000000000,1.5707963267948966)]> : tensor<48xcomplex<f64>>
    %cst_27 = stablehlo.constant dense<[(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-9.1544991469114301,4.1689069599665647), (-0.90929742682568171,0.000000e+00), (-0.90929742682568171,-0.000000e+00), (-0.90929742682568171,-4.1614683654714244E-11), (-1.2161261552217391,-0.36958249500597218), (0xFFF0000000000000,0xFFF0000000000000), (-8.4716454543001483,-5.4126809231781934), (-0.8414709848078965,-0.000000e+00), (-0.8414709848078965,0.000000e+00), (-0.8414709848078965,5.4030230586813976E-11), (-1.1254127013836339,0.47984571003126186), (0xFFF0000000000000,0x7FF0000000000000), (0.000000e+00,-10.017874927409903), (0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e-10), (0.000000e+00,0.88810598218762316), (0.000000e+00,0x7FF0000000000000), (1.0067661995777767E-8,-10.017874927409903), (1.000000e-09,-0.000000e+00), (1.000000e-09,0.000000e+00), (1.000000e-09,1.000000e-10), (1.3374349463048447E-9,0.88810598218762316), (0x7FF0000000000000,0x7FF0000000000000), (5.6846295706011558,-8.268108963302101), (0.56464247339503537,-0.000000e+00), (0.56464247339503537,0.000000e+00), (0.56464247339503537,8.2533561490967836E-11), (0.75517257608652388,0.73298549691378578), (0x7FF0000000000000,0x7FF0000000000000), (6.0696632113346565E-4,-10.017874909203776), (6.0288706691585265E-5,-0.000000e+00), (6.0288706691585265E-5,0.000000e+00), (6.0288706691585265E-5,9.9999999818263602E-11), (8.0632223196848871E-5,0.88810598057361123), (0x7FF0000000000000,0x7FF0000000000000), (-6.4832593941098908,-7.6641934605261124), (-0.64396871853950577,-0.000000e+00), (-0.64396871853950577,0.000000e+00), (-0.64396871853950577,7.6505182147524289E-11), (-0.86126626850188359,0.67944709933570069), (0xFFF0000000000000,0x7FF0000000000000)]> : tensor<48xcomplex<f64>>
    %cst_28 = stablehlo.constant dense<[(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-4.189625690968807,-9.109227893755337), (-0.41614683654714241,-0.000000e+00), (-0.41614683654714241,0.000000e+00), (-0.41614683654714241,9.0929742682568177E-11), (-0.55656932199235842,0.80755248435170046), (0xFFF0000000000000,0x7FF0000000000000), (5.4395809910197643,-8.429751080849945), (0.54030230586813977,-0.000000e+00), (0.54030230586813977,0.000000e+00), (0.54030230586813977,8.4147098480789651E-11), (0.72261918543713932,0.74731541544520341), (0x7FF0000000000000,0x7FF0000000000000), (10.067661995777765,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.3374349463048447,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (10.067661995777765,1.0017874927409902E-8), (1.000000e+00,0.000000e+00), (1.000000e+00,-0.000000e+00), (1.000000e+00,-1.0000000000000001E-19), (1.3374349463048447,-8.8810598218762319E-10), (0x7FF0000000000000,0xFFF0000000000000), (8.3092000039880407,5.656517677174838), (0.82533561490967833,0.000000e+00), (0.82533561490967833,-0.000000e+00), (0.82533561490967833,-5.6464247339503539E-11), (1.1038326938102017,-0.50146235841934672), (0x7FF0000000000000,0xFFF0000000000000), (10.067661977481158,6.0396472317160162E-4), (0.99999999818263596,0.000000e+00), (0.99999999818263596,-0.000000e+00), (0.99999999818263596,-6.0288706691585264E-15), (1.3374349438742386,-5.3542761071151857E-5), (0x7FF0000000000000,0xFFF0000000000000), (7.7022831478668578,-6.4511980794931993), (0.76505182147524287,-0.000000e+00), (0.76505182147524287,0.000000e+00), (0.76505182147524287,6.4396871853950583E-11), (1.0232070417751651,0.57191247127663281), (0x7FF0000000000000,0x7FF0000000000000)]> : tensor<48xcomplex<f64>>
    %cst_29 = stablehlo.constant dense<[(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e+00), (0.0037640256415042489,-1.0032386273536098), (2.1850398632615189,-0.000000e+00), (2.1850398632615189,0.000000e+00), (2.1850398632615189,5.7743992040419175E-10), (0.39338511960591876,1.2348176561196784), (0.000000e+00,1.000000e+00), (-0.0045171372766584263,-1.0020549882458119), (-1.5574077246549021,-0.000000e+00), (-1.5574077246549021,0.000000e+00), (-1.5574077246549021,3.425518820814759E-10), (-0.42071438841236369,1.0991294917127743), (-0.000000e+00,1.000000e+00), (0.000000e+00,-0.99505475368673046), (0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e-10), (0.000000e+00,0.66403677026784891), (0.000000e+00,1.000000e+00), (9.8660371654401926E-12,-0.99505475368673046), (1.000000e-09,-0.000000e+00), (1.000000e-09,0.000000e+00), (1.000000e-09,1.000000e-10), (5.5905516773224394E-10,0.66403677026784891), (0.000000e+00,1.000000e+00), (0.0046122740437281214,-0.99819457576921744), (0.68413680834169233,-0.000000e+00), (0.68413680834169233,0.000000e+00), (0.68413680834169233,1.4680431725279576E-10), (0.31703926782658287,0.80806517225971586), (0.000000e+00,1.000000e+00), (5.948106198158456E-7,-0.99505475372241336), (6.0288706801151789E-5,-0.000000e+00), (6.0288706801151789E-5,0.000000e+00), (6.0288706801151789E-5,1.0000000036347281E-10), (3.3704713039058957E-5,0.66403677161718055), (0.000000e+00,1.000000e+00), (-0.0048806637799426672,-0.99914264921061002), (-0.84173215521237044,-0.000000e+00), (-0.84173215521237044,0.000000e+00), (-0.84173215521237044,1.7085130211184619E-10), (-0.35855629168338043,0.86444861899072623), (-0.000000e+00,1.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_30 = stablehlo.constant dense<[(0x7FF0000000000000,0xFFF0000000000000), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,0x7FF0000000000000), (0xFFF0000000000000,0x7FF0000000000000), (0.000000e+00,0.000000e+00), (3.5905645899857794,-0.53092108624851975), (-3.6268604078470186,0.000000e+00), (-3.6268604078470186,0.000000e+00), (-3.6268604078470186,3.7621956910836311E-10), (-2.5268579800126143,2.6988339941547821), (0.000000e+00,0.000000e+00), (1.1634403637032507,-0.21775955162215224), (-1.1752011936438016,0.000000e+00), (-1.1752011936438016,0.000000e+00), (-1.1752011936438016,1.5430806348152438E-10), (-0.81877055644443397,1.1069382921338176), (0.000000e+00,0.000000e+00), (0.000000e+00,-0.14112000805986721), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e-10), (0.000000e+00,0.71735609089952279), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-0.63028226926055408,-0.16729286115304107), (0.63665358214824119,0.000000e+00), (0.63665358214824119,0.000000e+00), (0.63665358214824119,1.1854652182422677E-10), (0.44356082221258636,0.85040069485562275), (0.000000e+00,0.000000e+00), (-1.1058190279724411E+308,-1.5763067970322958E+307), (1.1169973830809169E+308,0.000000e+00), (1.1169973830809169E+308,0.000000e+00), (1.1169973830809169E+308,1.1169973830809169E+298), (7.7821957111570078E+307,8.0128487627192331E+307), (0.000000e+00,0.000000e+00), (0xFFF0000000000000,0xFFF0000000000000), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0x7FF0000000000000), (0x7FF0000000000000,0x7FF0000000000000), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_31 = stablehlo.constant dense<[(0xFFF0000000000000,0x7FF0000000000000), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0xFFF0000000000000), (0x7FF0000000000000,0xFFF0000000000000), (0.000000e+00,0.000000e+00), (-3.7245455049153224,0.51182256998738451), (3.7621956910836309,0.000000e+00), (3.7621956910836309,0.000000e+00), (3.7621956910836309,-3.6268604078470184E-10), (2.6211469798549616,-2.6017504044113862), (0.000000e+00,0.000000e+00), (-1.5276382501165435,0.16584440191897884), (1.5430806348152439,0.000000e+00), (1.5430806348152439,0.000000e+00), (1.5430806348152439,-1.1752011936438016E-10), (1.0750746313394637,-0.84303773429277074), (0.000000e+00,0.000000e+00), (-0.98999249660044542,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (0.69670670934716539,0.000000e+00), (0.000000e+00,0.000000e+00), (-0.98999249660044542,-1.4112001844868161E-10), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,1.0000000328890079E-19), (0.6967067093471655,7.1735611895107354E-10), (0.000000e+00,0.000000e+00), (-1.1736016710406545,-0.08984455864410315), (1.1854652182422676,0.000000e+00), (1.1854652182422676,0.000000e+00), (1.1854652182422676,6.3665358214824124E-11), (0.82592157124708954,0.45670732494704047), (0.000000e+00,0.000000e+00), (-1.1058190279724411E+308,-1.5763067970322958E+307), (1.1169973830809169E+308,0.000000e+00), (1.1169973830809169E+308,0.000000e+00), (1.1169973830809169E+308,1.1169973830809169E+298), (7.7821957111570078E+307,8.0128487627192331E+307), (0.000000e+00,0.000000e+00), (0xFFF0000000000000,0xFFF0000000000000), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0.000000e+00), (0x7FF0000000000000,0x7FF0000000000000), (0x7FF0000000000000,0x7FF0000000000000), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_32 = stablehlo.constant dense<[(-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-0.96538587902213302,0.0098843750383224935), (-0.96402758007581679,0.000000e+00), (-0.96402758007581679,0.000000e+00), (-0.96402758007581679,7.0650824853164466E-12), (-1.000398983471569,0.036642559563829752), (0.000000e+00,0.000000e+00), (-0.76801764728691135,0.059168539566050733), (-0.76159415595576496,0.000000e+00), (-0.76159415595576496,0.000000e+00), (-0.76159415595576496,4.1997434161402611E-11), (-0.97156821059102671,0.26776711195167224), (0.000000e+00,0.000000e+00), (-0.000000e+00,0.1425465430742778), (-0.000000e+00,0.000000e+00), (-0.000000e+00,0.000000e+00), (-0.000000e+00,1.000000e-10), (-0.000000e+00,1.0296385570503641), (0.000000e+00,0.000000e+00), (1.0203195169424273E-9,0.1425465430742778), (1.0000000000000003E-9,0.000000e+00), (1.0000000000000003E-9,0.000000e+00), (1.0000000000000003E-9,1.000000e-10), (2.0601555581647564E-9,1.0296385570503641), (0.000000e+00,0.000000e+00), (0.5447694784740279,0.10084195576495912), (0.53704956699803519,0.000000e+00), (0.53704956699803519,0.000000e+00), (0.53704956699803519,7.1157776258722281E-11), (0.84731888818093826,0.56109922320791905), (0.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_33 = stablehlo.constant dense<[(-1.5707963267948966,0xFFF0000000000000), (-1.5707963267948966,0x7FF0000000000000), (-1.5707963267948966,0x7FF0000000000000), (-1.5707963267948966,0x7FF0000000000000), (-1.5707963267948966,0x7FF0000000000000), (-0.78539816339744828,0x7FF0000000000000), (-0.57065278432109945,-1.9833870299165355), (-1.5707963267948966,1.3169578969248166), (-1.5707963267948966,1.3169578969248166), (-1.5707963267371616,1.3169578969248166), (-1.1483898856106649,1.4216991821532832), (-0.000000e+00,0x7FF0000000000000), (-0.30760364953071123,-1.8641615441578825), (-1.5707963267948966,0.000000e+00), (-1.5707963267948966,0.000000e+00), (-1.5707863267948967,1.0000000000083334E-5), (-0.74372355813555135,0.94159168616031774), (-0.000000e+00,0x7FF0000000000000), (-0.000000e+00,-1.8184464592320668), (-0.000000e+00,0.000000e+00), (-0.000000e+00,0.000000e+00), (-0.000000e+00,1.000000e-10), (-0.000000e+00,0.73266825604541097), (-0.000000e+00,0x7FF0000000000000), (3.1622776601683795E-10,-1.8184464592320668), (1.000000e-09,0.000000e+00), (1.000000e-09,0.000000e+00), (1.000000e-09,1.000000e-10), (7.8086880944303033E-10,0.73266825604541097), (0.000000e+00,0x7FF0000000000000), (0.18782786460026901,-1.8352950220564035), (0.64350110879328437,0.000000e+00), (0.64350110879328437,0.000000e+00), (0.64350110879328437,1.250000e-10), (0.46364760900080604,0.80471895621705025), (0.000000e+00,0x7FF0000000000000), (1.5665709956370248,-7.2584205814087044), (1.5707963267948966,7.2584116546615913), (1.5707963267948966,7.2584116546615913), (1.5707963267947558,7.2584116546615913), (1.569669565590762,7.2584122894577607), (0.000000e+00,0x7FF0000000000000), (1.5707963267948966,-461.21016577936911), (1.5707963267948966,461.21016577936911), (1.5707963267948966,461.21016577936911), (1.5707963267948966,461.21016577936911), (1.5707963267948966,461.21016577936911), (0.000000e+00,0x7FF0000000000000)]> : tensor<48xcomplex<f64>>
    %cst_34 = stablehlo.constant dense<[(3.1415926535897931,0x7FF0000000000000), (3.1415926535897931,0xFFF0000000000000), (3.1415926535897931,0xFFF0000000000000), (3.1415926535897931,0xFFF0000000000000), (3.1415926535897931,0xFFF0000000000000), (2.3561944901923448,0xFFF0000000000000), (2.1414491111159961,1.9833870299165355), (3.1415926535897931,-1.3169578969248166), (3.1415926535897931,-1.3169578969248166), (3.1415926535320584,-1.3169578969248166), (2.7191862124055612,-1.4216991821532832), (1.5707963267948966,0xFFF0000000000000), (1.8783999763256078,1.8641615441578825), (3.1415926535897931,-0.000000e+00), (3.1415926535897931,-0.000000e+00), (3.1415826535897935,-1.0000000000083334E-5), (2.3145198849304478,-0.94159168616031774), (1.5707963267948966,0xFFF0000000000000), (1.5707963267948966,1.8184464592320668), (1.5707963267948966,-0.000000e+00), (1.5707963267948966,-0.000000e+00), (1.5707963267948966,-1.000000e-10), (1.5707963267948966,-0.73266825604541097), (1.5707963267948966,0xFFF0000000000000), (1.5707963264786688,1.8184464592320668), (1.5707963257948967,-0.000000e+00), (1.5707963257948967,-0.000000e+00), (1.5707963257948967,-1.000000e-10), (1.5707963260140279,-0.73266825604541097), (1.5707963267948966,0xFFF0000000000000), (1.3829684621946277,1.8352950220564035), (0.9272952180016123,-0.000000e+00), (0.9272952180016123,-0.000000e+00), (0.9272952180016123,-1.250000e-10), (1.1071487177940906,-0.80471895621705025), (1.5707963267948966,0xFFF0000000000000), (0.0042253311578718741,7.2584205814087044), (0.000000e+00,-7.2584116546615913), (0.000000e+00,-7.2584116546615913), (1.4084521012227732E-13,-7.2584116546615913), (0.0011267612041346668,-7.2584122894577607), (1.5707963267948966,0xFFF0000000000000), (3.000000e-200,461.21016577936911), (0.000000e+00,-461.21016577936911), (0.000000e+00,-461.21016577936911), (1.000000e-210,-461.21016577936911), (8.000000000000001E-201,-461.21016577936911), (1.5707963267948966,0xFFF0000000000000)]> : tensor<48xcomplex<f64>>
    %cst_35 = stablehlo.constant dense<[(-1.5707963267948966,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-1.5707963267948966,0.000000e+00), (-1.5707963267948966,0.000000e+00), (-1.5707963267948966,0.000000e+00), (-1.4099210495965755,-0.22907268296853878), (-1.1071487177940904,-0.000000e+00), (-1.1071487177940904,-0.000000e+00), (-1.1071487177940904,2.0000000000000002E-11), (-1.1545544496560622,0.14584412860614157), (-1.5707963267948966,0.000000e+00), (-1.4614618538579256,-0.30594385790552892), (-0.78539816339744828,-0.000000e+00), (-0.78539816339744828,-0.000000e+00), (-0.78539816339744828,5.000000e-11), (-0.94024963566867648,0.35133563902264625), (-1.5707963267948966,0.000000e+00), (-1.5707963267948966,-0.34657359027997264), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,-0.000000e+00), (-0.000000e+00,1.000000e-10), (-0.000000e+00,1.0986122886681098), (0.000000e+00,0.000000e+00), (1.5707963266698965,-0.34657359027997264), (1.000000e-09,-0.000000e+00), (1.000000e-09,-0.000000e+00), (1.000000e-09,1.000000e-10), (2.7777777777777784E-9,1.0986122886681098), (1.5707963267948966,0.000000e+00), (1.4995129033607117,-0.33059181845341451), (0.54041950027058416,-0.000000e+00), (0.54041950027058416,-0.000000e+00), (0.54041950027058416,7.3529411764705877E-11), (0.78539816339744828,0.54930614433405489), (1.5707963267948966,0.000000e+00), (1.5693879021673678,-5.9510821053771231E-6), (1.5693878770220004,-0.000000e+00), (1.5693878770220004,-0.000000e+00), (1.5693878770220004,1.9837294510425491E-16), (1.569387878810145,1.5869815460284685E-6), (1.5707963267948966,0.000000e+00), (1.5707963267948966,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (1.5707963267948966,0.000000e+00), (1.5707963267948966,0.000000e+00), (1.5707963267948966,0.000000e+00)]> : tensor<48xcomplex<f64>>
    %cst_36 = stablehlo.constant dense<[(0xFFF0000000000000,-0.000000e+00), (0xFFF0000000000000,-0.000000e+00), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,0.000000e+00), (0xFFF0000000000000,0.78539816339744828), (-1.9686379257930964,-0.96465850440760281), (-1.4436354751788103,-0.000000e+00), (-1.4436354751788103,0.000000e+00), (-1.4436354751788103,4.4721359549995793E-11), (-1.4990321844277208,0.34731551458200394), (0xFFF0000000000000,1.5707963267948966), (-1.8241987021938828,-1.2330952175293441), (-0.88137358701954294,-0.000000e+00), (-0.88137358701954294,0.000000e+00), (-0.88137358701954294,7.0710678118654753E-11), (-0.99691712666197851,0.54645419381486582), (0xFFF0000000000000,1.5707963267948966), (1.7627471740390861,-1.5707963267948966), (0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e-10), (0.000000e+00,0.9272952180016123), (0x7FF0000000000000,1.5707963267948966), (1.7627471740390861,-1.5707963264413431), (1.000000e-09,-0.000000e+00), (1.000000e-09,0.000000e+00), (1.000000e-09,1.000000e-10), (1.6666666666666667E-9,0.9272952180016123), (0x7FF0000000000000,1.5707963267948966), (1.7859377563994991,-1.3623044748390534), (0.56882489873224751,-0.000000e+00), (0.56882489873224751,0.000000e+00), (0.56882489873224751,8.5749292571254426E-11), (0.71270847153530648,0.68471920300228295), (0x7FF0000000000000,1.5707963267948966), (7.2584215732222734,-0.0042253227761991077), (7.2584126465282841,-0.000000e+00), (7.2584126465282841,0.000000e+00), (7.2584126465282841,1.4084493072320881E-13), (7.2584132813206761,0.0011267589689477947), (0x7FF0000000000000,1.5707963267948966), (461.21016577936911,-3.000000e-200), (461.21016577936911,-0.000000e+00), (461.21016577936911,0.000000e+00), (461.21016577936911,1.000000e-210), (461.21016577936911,8.000000000000001E-201), (0x7FF0000000000000,1.5707963267948966)]> : tensor<48xcomplex<f64>>
    %cst_37 = stablehlo.constant dense<[(0x7FF0000000000000,-3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,3.1415926535897931), (0x7FF0000000000000,2.3561944901923448), (1.9833870299165355,-2.1414491111159961), (1.3169578969248166,3.1415926535897931), (1.3169578969248166,3.1415926535897931), (1.3169578969248166,3.1415926535320584), (1.4216991821532832,2.7191862124055612), (0x7FF0000000000000,1.5707963267948966), (1.8641615441578825,-1.8783999763256078), (0.000000e+00,3.1415926535897931), (0.000000e+00,3.1415926535897931), (1.0000000000083334E-5,3.1415826535897935), (0.94159168616031774,2.3145198849304478), (0x7FF0000000000000,1.5707963267948966), (1.8184464592320668,-1.5707963267948966), (0.000000e+00,1.5707963267948966), (0.000000e+00,1.5707963267948966), (1.000000e-10,1.5707963267948966), (0.73266825604541097,1.5707963267948966), (0x7FF0000000000000,1.5707963267948966), (1.8184464592320668,-1.5707963264786688), (0.000000e+00,1.5707963257948967), (0.000000e+00,1.5707963257948967), (1.000000e-10,1.5707963257948967), (0.73266825604541097,1.5707963260140279), (0x7FF0000000000000,1.5707963267948966), (1.8352950220564035,-1.3829684621946277), (0.000000e+00,0.9272952180016123), (0.000000e+00,0.9272952180016123), (1.250000e-10,0.9272952180016123), (0.80471895621705025,1.1071487177940906), (0x7FF0000000000000,1.5707963267948966), (7.2584205814087044,-0.0042253311578718741), (7.2584116546615913,0.000000e+00), (7.2584116546615913,0.000000e+00), (7.2584116546615913,1.4084521012227732E-13), (7.2584122894577607,0.0011267612041346668), (0x7FF0000000000000,1.5707963267948966), (461.21016577936911,-3.000000e-200), (461.21016577936911,0.000000e+00), (461.21016577936911,0.000000e+00), (461.21016577936911,1.000000e-210), (461.21016577936911,8.000000000000001E-201), (0x7FF0000000000000,1.5707963267948966)]> : tensor<48xcomplex<f64>>
    %cst_38 = stablehlo.constant dense<[(-0.000000e+00,-1.5707963267948966), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-0.000000e+00,1.5707963267948966), (-0.000000e+00,1.5707963267948966), (-0.000000e+00,1.5707963267948966), (-0.14694666622552977,-1.3389725222944935), (-0.54930614433405489,-1.5707963267948966), (-0.54930614433405489,1.5707963267948966), (-0.54930614433405489,1.5707963267615632), (-0.44280621669658682,1.3637270515567907), (-0.000000e+00,1.5707963267948966), (-0.091931195031329335,-1.2767950250211129), (0xFFF0000000000000,-0.000000e+00), (0xFFF0000000000000,0.000000e+00), (-11.8594990552502,0.78539816342244828), (-0.49525036721664584,0.97565135195363072), (-0.000000e+00,1.5707963267948966), (0.000000e+00,-1.2490457723982544), (0.000000e+00,-0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,1.000000e-10), (0.000000e+00,0.67474094222355274), (0.000000e+00,0.000000e+00), (1.000000e-10,-1.2490457723982544), (9.9999999999999986E-10,-0.000000e+00), (9.9999999999999986E-10,0.000000e+00), (9.9999999999999986E-10,1.000000e-10), (6.0975609756097563E-10,0.67474094222355263), (0.000000e+00,1.5707963267948966), (0.058176171139548129,-1.2595418975196955), (0.69314718055994529,-0.000000e+00), (0.69314718055994529,0.000000e+00), (0.69314718055994529,1.5624999999999998E-10), (0.34657359027997259,0.78539816339744828), (0.000000e+00,1.5707963267948966), (0.0014084264899897011,-1.5707903756891815), (0.0014084516355566891,-1.5707963267948966), (0.0014084516355566891,1.5707963267948966), (0.0014084516355566891,1.5707963267948963), (0.0014084498473978264,1.5707947398070543), (0.000000e+00,1.5707963267948966), (9.9999999999999998E-201,-1.5707963267948966), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (9.9999999999999998E-201,1.5707963267948966), (9.9999999999999998E-201,1.5707963267948966), (0.000000e+00,1.5707963267948966)]> : tensor<48xcomplex<f64>>
    %0 = stablehlo.abs %cst : (tensor<48xcomplex<f64>>) -> tensor<48xf64>
    %1 = stablehlo.sign %cst : tensor<48xcomplex<f64>>
    %2 = stablehlo.sqrt %cst : tensor<48xcomplex<f64>>
    %3 = stablehlo.rsqrt %cst : tensor<48xcomplex<f64>>
    %4 = stablehlo.exponential %cst : tensor<48xcomplex<f64>>
    %5 = stablehlo.exponential_minus_one %cst : tensor<48xcomplex<f64>>
    %6 = stablehlo.log %cst : tensor<48xcomplex<f64>>
    %7 = stablehlo.log_plus_one %cst : tensor<48xcomplex<f64>>
    %8 = stablehlo.real %cst : (tensor<48xcomplex<f64>>) -> tensor<48xf64>
    %9 = stablehlo.imag %cst : (tensor<48xcomplex<f64>>) -> tensor<48xf64>
    %cst_39 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %10 = stablehlo.broadcast_in_dim %cst_39, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %11 = stablehlo.compare EQ, %8, %10, FLOAT : (tensor<48xf64>, tensor<48xf64>) -> tensor<48xi1>
    %12 = stablehlo.sine %8 : tensor<48xf64>
    %13 = stablehlo.cosine %8 : tensor<48xf64>
    %14 = stablehlo.exponential_minus_one %9 : tensor<48xf64>
    %15 = stablehlo.negate %9 : tensor<48xf64>
    %16 = stablehlo.exponential_minus_one %15 : tensor<48xf64>
    %17 = stablehlo.subtract %14, %16 : tensor<48xf64>
    %cst_40 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %18 = stablehlo.broadcast_in_dim %cst_40, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %19 = stablehlo.divide %17, %18 : tensor<48xf64>
    %20 = stablehlo.add %14, %16 : tensor<48xf64>
    %cst_41 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %21 = stablehlo.broadcast_in_dim %cst_41, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %22 = stablehlo.add %20, %21 : tensor<48xf64>
    %cst_42 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %23 = stablehlo.broadcast_in_dim %cst_42, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %24 = stablehlo.divide %22, %23 : tensor<48xf64>
    %25 = stablehlo.multiply %12, %24 : tensor<48xf64>
    %26 = stablehlo.multiply %13, %19 : tensor<48xf64>
    %cst_43 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %27 = stablehlo.broadcast_in_dim %cst_43, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %28 = stablehlo.complex %27, %26 : tensor<48xcomplex<f64>>
    %29 = stablehlo.complex %25, %26 : tensor<48xcomplex<f64>>
    %30 = stablehlo.select %11, %28, %29 : tensor<48xi1>, tensor<48xcomplex<f64>>
    %31 = stablehlo.real %cst : (tensor<48xcomplex<f64>>) -> tensor<48xf64>
    %32 = stablehlo.imag %cst : (tensor<48xcomplex<f64>>) -> tensor<48xf64>
    %cst_44 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %33 = stablehlo.broadcast_in_dim %cst_44, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %34 = stablehlo.compare EQ, %31, %33, FLOAT : (tensor<48xf64>, tensor<48xf64>) -> tensor<48xi1>
    %35 = stablehlo.sine %31 : tensor<48xf64>
    %36 = stablehlo.cosine %31 : tensor<48xf64>
    %37 = stablehlo.exponential_minus_one %32 : tensor<48xf64>
    %38 = stablehlo.negate %32 : tensor<48xf64>
    %39 = stablehlo.exponential_minus_one %38 : tensor<48xf64>
    %40 = stablehlo.subtract %37, %39 : tensor<48xf64>
    %cst_45 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %41 = stablehlo.broadcast_in_dim %cst_45, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %42 = stablehlo.divide %40, %41 : tensor<48xf64>
    %43 = stablehlo.add %37, %39 : tensor<48xf64>
    %cst_46 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %44 = stablehlo.broadcast_in_dim %cst_46, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %45 = stablehlo.add %43, %44 : tensor<48xf64>
    %cst_47 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %46 = stablehlo.broadcast_in_dim %cst_47, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %47 = stablehlo.divide %45, %46 : tensor<48xf64>
    %48 = stablehlo.multiply %36, %47 : tensor<48xf64>
    %49 = stablehlo.negate %35 : tensor<48xf64>
    %50 = stablehlo.multiply %49, %42 : tensor<48xf64>
    %cst_48 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %51 = stablehlo.broadcast_in_dim %cst_48, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %52 = stablehlo.complex %48, %51 : tensor<48xcomplex<f64>>
    %53 = stablehlo.complex %48, %50 : tensor<48xcomplex<f64>>
    %54 = stablehlo.select %34, %52, %53 : tensor<48xi1>, tensor<48xcomplex<f64>>
    %55 = stablehlo.tan %cst : tensor<48xcomplex<f64>>
    %56 = chlo.sinh %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %57 = chlo.cosh %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %58 = stablehlo.tanh %cst : tensor<48xcomplex<f64>>
    %59 = chlo.asin %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %60 = chlo.acos %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %61 = chlo.atan %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %62 = chlo.asinh %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %63 = chlo.acosh %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %64 = chlo.atanh %cst : tensor<48xcomplex<f64>> -> tensor<48xcomplex<f64>>
    %c_49 = stablehlo.constant dense<0> : tensor<i64>
    %65 = call @_where(%c, %0, %c_49) : (tensor<48xi1>, tensor<48xf64>, tensor<i64>) -> tensor<48xf64>
    %c_50 = stablehlo.constant dense<0> : tensor<i64>
    %66 = call @_where_0(%c_0, %1, %c_50) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_51 = stablehlo.constant dense<0> : tensor<i64>
    %67 = call @_where_0(%c_1, %2, %c_51) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_52 = stablehlo.constant dense<0> : tensor<i64>
    %68 = call @_where_0(%c_2, %3, %c_52) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_53 = stablehlo.constant dense<0> : tensor<i64>
    %69 = call @_where_0(%c_3, %4, %c_53) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_54 = stablehlo.constant dense<0> : tensor<i64>
    %70 = call @_where_0(%c_4, %5, %c_54) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_55 = stablehlo.constant dense<0> : tensor<i64>
    %71 = call @_where_0(%c_5, %6, %c_55) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_56 = stablehlo.constant dense<0> : tensor<i64>
    %72 = call @_where_0(%c_6, %7, %c_56) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_57 = stablehlo.constant dense<0> : tensor<i64>
    %73 = call @_where_0(%c_7, %30, %c_57) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_58 = stablehlo.constant dense<0> : tensor<i64>
    %74 = call @_where_0(%c_8, %54, %c_58) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_59 = stablehlo.constant dense<0> : tensor<i64>
    %75 = call @_where_0(%c_9, %55, %c_59) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_60 = stablehlo.constant dense<0> : tensor<i64>
    %76 = call @_where_0(%c_10, %56, %c_60) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_61 = stablehlo.constant dense<0> : tensor<i64>
    %77 = call @_where_0(%c_11, %57, %c_61) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_62 = stablehlo.constant dense<0> : tensor<i64>
    %78 = call @_where_0(%c_12, %58, %c_62) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_63 = stablehlo.constant dense<0> : tensor<i64>
    %79 = call @_where_0(%c_13, %59, %c_63) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_64 = stablehlo.constant dense<0> : tensor<i64>
    %80 = call @_where_0(%c_14, %60, %c_64) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_65 = stablehlo.constant dense<0> : tensor<i64>
    %81 = call @_where_0(%c_15, %61, %c_65) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_66 = stablehlo.constant dense<0> : tensor<i64>
    %82 = call @_where_0(%c_16, %62, %c_66) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_67 = stablehlo.constant dense<0> : tensor<i64>
    %83 = call @_where_0(%c_17, %63, %c_67) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    %c_68 = stablehlo.constant dense<0> : tensor<i64>
    %84 = call @_where_0(%c_18, %64, %c_68) : (tensor<48xi1>, tensor<48xcomplex<f64>>, tensor<i64>) -> tensor<48xcomplex<f64>>
    return %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %cst_19, %cst_20, %cst_21, %cst_22, %cst_23, %cst_24, %cst_25, %cst_26, %cst_27, %cst_28, %cst_29, %cst_30, %cst_31, %cst_32, %cst_33, %cst_34, %cst_35, %cst_36, %cst_37, %cst_38 : tensor<48xf64>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xf64>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>, tensor<48xcomplex<f64>>
  }
  func.func private @_where(%arg0: tensor<48xi1>, %arg1: tensor<48xf64>, %arg2: tensor<i64>) -> tensor<48xf64> {
    %0 = stablehlo.convert %arg2 : (tensor<i64>) -> tensor<f64>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f64>) -> tensor<48xf64>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<48xi1>, tensor<48xf64>
    return %2 : tensor<48xf64>
  }
  func.func private @_where_0(%arg0: tensor<48xi1>, %arg1: tensor<48xcomplex<f64>>, %arg2: tensor<i64>) -> tensor<48xcomplex<f64>> {
    %0 = stablehlo.convert %arg2 : (tensor<i64>) -> tensor<complex<f64>>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<complex<f64>>) -> tensor<48xcomplex<f64>>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<48xi1>, tensor<48xcomplex<f64>>
    return %2 : tensor<48xcomplex<f64>>
  }
}

// case binary complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<8xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[0][2]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[0][3]"}, tensor<8xi1> {jax.result_info = "result[0][4]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[1][1]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[1][2]"}, tensor<8xcomplex<f64>> {jax.result_info = "result[1][3]"}, tensor<8xi1> {jax.result_info = "result[1][4]"}) {
    %cst = stablehlo.constant dense<[(0.33043707618338714,0.028422241315796789), (-1.3031572316043609,0.54671298661244694), (0.90535586667311774,-0.73645408700166692), (0.44637457236401129,-0.16290994799305278), (-0.53695323536028516,-0.48211931267997826), (0.58111810419635312,0.59884621263462756), (0.36457239618607573,0.03972210748165899), (0.29413249665552599,-0.29245675096508861)]> : tensor<8xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[(-0.78190846235684208,-0.17477209205516195), (-0.25719224061887069,-0.42219041157635356), (0.0081421805183435076,0.2136429974986111), (-0.27560290529937043,0.21732193102256359), (1.2940638143982073,2.1178387550510482), (1.0067243153057943,-1.1120207626922813), (-2.7111624789659685,-0.37760500712699807), (-1.8890132459676727,2.0427716074923303)]> : tensor<8xcomplex<f64>>
    %cst_1 = stablehlo.constant dense<[(-0.25340413156858443,-0.07997477010113127), (0.56597890910705662,0.40957014995745672), (0.16470982956693292,0.18742659903915834), (-0.087618224514649942,0.14190543899457267), (0.32619921304844318,-1.7610735282577534), (1.2509551476682175,-0.043342354054657729), (-0.97341573472769305,-0.24535744964987713), (0.041802165039107449,1.1533001894544628)]> : tensor<8xcomplex<f64>>
    %cst_2 = stablehlo.constant dense<[(-0.41023250085978968,0.055345290621423342), (0.42695626114267227,-2.8265620474400639), (-3.2808557536868204,-4.3627415706912709), (-1.2860740052349544,-0.42300765347844971), (-0.27856277410885466,0.083327981852603664), (-0.035955855736405515,0.55512968746127955), (-0.13391377794687612,0.0039999098831252737), (-0.14894713848585217,-0.0062510067498173939)]> : tensor<8xcomplex<f64>>
    %cst_3 = stablehlo.constant dense<[(2.3869547924959047,0.30186772965528536), (1.9194708824880244,-2.1931417582568993), (1.1580927535840033,0.031792356755619582), (1.3217920188431318,-0.086381353550213702), (-84.754933002885607,66.865131673076306), (1.0845818426534435,1.71563231259913), (15.753279948027469,1.3351503952188846), (24.753887678846439,-8.1869115537505319)]> : tensor<8xcomplex<f64>>
    %cst_4 = stablehlo.constant dense<[(2.7513740368925732,0.047390396285499445), (-1.6300504765310018,-0.35955926616273892), (1.682812265509628,-0.14564279593784538), (2.1996108028112613,-0.1540112431690476), (-0.27335038025569636,0.077445964840718709), (-0.051882308549499802,0.62427152662371121), (3.0084687911445163,0.0039294627012615331), (2.9937269876629085,-0.0061154076408392582)]> : tensor<8xcomplex<f64>>
    %c = stablehlo.constant dense<false> : tensor<8xi1>
    %0 = stablehlo.multiply %cst, %cst_0 : tensor<8xcomplex<f64>>
    %1 = stablehlo.divide %cst, %cst_0 : tensor<8xcomplex<f64>>
    %2 = stablehlo.power %cst, %cst_0 : tensor<8xcomplex<f64>>
    %3 = stablehlo.atan2 %cst, %cst_0 : tensor<8xcomplex<f64>>
    %4 = stablehlo.compare EQ, %cst, %cst_0, FLOAT : (tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>) -> tensor<8xi1>
    return %0, %1, %2, %3, %4, %cst_1, %cst_2, %cst_3, %cst_4, %c : tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xi1>, tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xcomplex<f64>>, tensor<8xi1>
  }
}

// case views
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3x3xf32> {jax.result_info = "result[0][0]"}, tensor<3x2x5xf32> {jax.result_info = "result[0][1]"}, tensor<3x3x3xf32> {jax.result_info = "result[1][0]"}, tensor<3x2x5xf32> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -9.000000e+00, 6.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %cst_0 = stablehlo.constant dense<[[[7.000000e+00, 2.000000e+00, 3.000000e+00], [5.000000e+00, -8.000000e+00, -6.000000e+00], [1.000000e+00, -1.000000e+00, 2.000000e+00]], [[7.000000e+00, 8.000000e+00, 4.000000e+00], [-7.000000e+00, 5.000000e+00, 6.000000e+00], [-1.000000e+00, 5.000000e+00, -5.000000e+00]], [[-1.000000e+00, 6.000000e+00, 6.000000e+00], [6.000000e+00, 7.000000e+00, -6.000000e+00], [-8.000000e+00, -5.000000e+00, 6.000000e+00]]]> : tensor<3x3x3xf32>
    %cst_1 = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x2x5xf32>
    %0 = stablehlo.transpose %cst, dims = [2, 0, 1] : (tensor<3x4x5xf32>) -> tensor<5x3x4xf32>
    %1 = stablehlo.slice %0 [0:5:2, 0:3, 1:4] : (tensor<5x3x4xf32>) -> tensor<3x3x3xf32>
    %2 = stablehlo.reverse %1, dims = [1] : tensor<3x3x3xf32>
    %3 = stablehlo.slice %cst [0:3, 0:1, 0:5] : (tensor<3x4x5xf32>) -> tensor<3x1x5xf32>
    %4 = stablehlo.slice %cst [0:3, 3:4, 0:5] : (tensor<3x4x5xf32>) -> tensor<3x1x5xf32>
    %5 = stablehlo.concatenate %3, %4, dim = 1 : (tensor<3x1x5xf32>, tensor<3x1x5xf32>) -> tensor<3x2x5xf32>
    return %2, %5, %cst_0, %cst_1 : tensor<3x3x3xf32>, tensor<3x2x5xf32>, tensor<3x3x3xf32>, tensor<3x2x5xf32>
  }
}

// case pad
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x5x9xf32> {jax.result_info = "result[0][0]"}, tensor<3x5x9xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -9.000000e+00, 6.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %cst_0 = stablehlo.constant dense<"0x0000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E040000080BF0000E0400000E040000040400000E0400000E0400000A0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E040000000400000E0400000E0400000C0400000E0400000E0400000A0C00000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E040000000C10000E0400000E040000040400000E0400000E0400000A0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000C0C00000E0400000E0400000803F0000E0400000E0400000C0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E0400000E040"> : tensor<3x5x9xf32>
    %cst_1 = stablehlo.constant dense<7.000000e+00> : tensor<f32>
    %0 = stablehlo.pad %cst, %cst_1, low = [1, -3, 0], high = [-1, 1, -4], interior = [0, 1, 2] : (tensor<3x4x5xf32>, tensor<f32>) -> tensor<3x5x9xf32>
    return %0, %cst_0 : tensor<3x5x9xf32>, tensor<3x5x9xf32>
  }
}

// case dynamic
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x2x3xf32> {jax.result_info = "result[0][0]"}, tensor<3x4x5xf32> {jax.result_info = "result[0][1]"}, tensor<2x2x3xf32> {jax.result_info = "result[1][0]"}, tensor<3x4x5xf32> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -9.000000e+00, 6.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %c = stablehlo.constant dense<[18446744073709551615, 1, 9]> : tensor<3xui64>
    %cst_0 = stablehlo.constant dense<[[[-7.000000e+00, 1.000000e+00, 6.000000e+00], [5.000000e+00, 5.000000e+00, 7.000000e+00]], [[7.000000e+00, -4.000000e+00, -1.000000e+00], [8.000000e+00, -9.000000e+00, 6.000000e+00]]]> : tensor<2x2x3xf32>
    %cst_1 = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -5.000000e+00, -8.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -1.000000e+00, -7.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %0 = stablehlo.slice %c [0:1] : (tensor<3xui64>) -> tensor<1xui64>
    %1 = stablehlo.reshape %0 : (tensor<1xui64>) -> tensor<ui64>
    %2 = stablehlo.slice %c [1:2] : (tensor<3xui64>) -> tensor<1xui64>
    %3 = stablehlo.reshape %2 : (tensor<1xui64>) -> tensor<ui64>
    %4 = stablehlo.slice %c [2:3] : (tensor<3xui64>) -> tensor<1xui64>
    %5 = stablehlo.reshape %4 : (tensor<1xui64>) -> tensor<ui64>
    %6 = stablehlo.dynamic_slice %cst, %1, %3, %5, sizes = [2, 2, 3] : (tensor<3x4x5xf32>, tensor<ui64>, tensor<ui64>, tensor<ui64>) -> tensor<2x2x3xf32>
    %7 = stablehlo.slice %cst [0:1, 0:2, 0:2] : (tensor<3x4x5xf32>) -> tensor<1x2x2xf32>
    %8 = stablehlo.negate %7 : tensor<1x2x2xf32>
    %9 = stablehlo.slice %c [0:1] : (tensor<3xui64>) -> tensor<1xui64>
    %10 = stablehlo.reshape %9 : (tensor<1xui64>) -> tensor<ui64>
    %11 = stablehlo.slice %c [1:2] : (tensor<3xui64>) -> tensor<1xui64>
    %12 = stablehlo.reshape %11 : (tensor<1xui64>) -> tensor<ui64>
    %13 = stablehlo.slice %c [2:3] : (tensor<3xui64>) -> tensor<1xui64>
    %14 = stablehlo.reshape %13 : (tensor<1xui64>) -> tensor<ui64>
    %15 = stablehlo.dynamic_update_slice %cst, %8, %10, %12, %14 : (tensor<3x4x5xf32>, tensor<1x2x2xf32>, tensor<ui64>, tensor<ui64>, tensor<ui64>) -> tensor<3x4x5xf32>
    return %6, %15, %cst_0, %cst_1 : tensor<2x2x3xf32>, tensor<3x4x5xf32>, tensor<2x2x3xf32>, tensor<3x4x5xf32>
  }
}

// case gather
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x2x3xf32> {jax.result_info = "result[0][0]"}, tensor<2x2x3xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -9.000000e+00, 6.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %c = stablehlo.constant dense<[[[4, 0], [1, 0], [3, 2]], [[4, 3], [4, 4], [4, -1]]]> : tensor<2x3x2xi32>
    %cst_0 = stablehlo.constant dense<[[[-9.000000e+00, 0.000000e+00, -9.000000e+00], [4.000000e+00, 3.000000e+00, 6.000000e+00]], [[-3.000000e+00, -3.000000e+00, 7.000000e+00], [6.000000e+00, -6.000000e+00, 3.000000e+00]]]> : tensor<2x2x3xf32>
    %0 = "stablehlo.gather"(%cst, %c) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [1], start_index_map = [2, 1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1, 2>}> : (tensor<3x4x5xf32>, tensor<2x3x2xi32>) -> tensor<2x2x3xf32>
    return %0, %cst_0 : tensor<2x2x3xf32>, tensor<2x2x3xf32>
  }
}

// case scatter
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x4x5xf32> {jax.result_info = "result[0][0]"}, tensor<3x4x5xf32> {jax.result_info = "result[0][1]"}, tensor<3x4x5xf32> {jax.result_info = "result[1][0]"}, tensor<3x4x5xf32> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 3.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -9.000000e+00, 6.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %c = stablehlo.constant dense<[[[4, 0], [1, 0], [3, 2]], [[4, 3], [4, 4], [4, -1]]]> : tensor<2x3x2xi32>
    %cst_0 = stablehlo.constant dense<[[[-9.000000e+00, 0.000000e+00, -3.000000e+00], [7.000000e+00, 6.000000e+00, -1.000000e+00]], [[1.000000e+00, 2.000000e+00, 7.000000e+00], [-9.000000e+00, 0.000000e+00, 3.000000e+00]]]> : tensor<2x2x3xf32>
    %cst_1 = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 6.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -3.000000e+00, -1.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %cst_2 = stablehlo.constant dense<[[[5.000000e+00, 8.000000e+00, -1.000000e+00, -9.000000e+00, 4.000000e+00], [1.000000e+00, 7.000000e+00, -1.000000e+00, -3.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, 5.000000e+00, 7.000000e+00, -5.000000e+00], [2.000000e+00, 6.000000e+00, -5.000000e+00, -3.000000e+00, 6.000000e+00]], [[2.000000e+00, 0.000000e+00, 9.000000e+00, 0.000000e+00, 9.000000e+00], [5.000000e+00, -8.000000e+00, -7.000000e+00, 1.000000e+00, 6.000000e+00], [-8.000000e+00, 3.000000e+00, 5.000000e+00, 5.000000e+00, 7.000000e+00], [-6.000000e+00, 1.000000e+00, 6.000000e+00, -3.000000e+00, -6.000000e+00]], [[0.000000e+00, -8.000000e+00, -5.000000e+00, 7.000000e+00, 3.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, -4.000000e+00, -1.000000e+00], [2.000000e+00, -4.000000e+00, 8.000000e+00, -1.200000e+01, 5.000000e+00], [3.000000e+00, -5.000000e+00, 4.000000e+00, -2.000000e+00, 6.000000e+00]]]> : tensor<3x4x5xf32>
    %0 = "stablehlo.scatter"(%cst, %c, %cst_0) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [2, 1], index_vector_dim = 2>, unique_indices = false}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      stablehlo.return %arg1 : tensor<f32>
    }) : (tensor<3x4x5xf32>, tensor<2x3x2xi32>, tensor<2x2x3xf32>) -> tensor<3x4x5xf32>
    %1 = "stablehlo.scatter"(%cst, %c, %cst_0) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [2, 1], index_vector_dim = 2>, unique_indices = false}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      %2 = stablehlo.add %arg0, %arg1 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<3x4x5xf32>, tensor<2x3x2xi32>, tensor<2x2x3xf32>) -> tensor<3x4x5xf32>
    return %0, %1, %cst_1, %cst_2 : tensor<3x4x5xf32>, tensor<3x4x5xf32>, tensor<3x4x5xf32>, tensor<3x4x5xf32>
  }
}

// case reduce
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<6xf32> {jax.result_info = "result[0][0]"}, tensor<4xi64> {jax.result_info = "result[0][1]"}, tensor<6xf32> {jax.result_info = "result[0][2]"}, tensor<4xi1> {jax.result_info = "result[0][3]"}, tensor<6xf32> {jax.result_info = "result[1][0]"}, tensor<4xi64> {jax.result_info = "result[1][1]"}, tensor<6xf32> {jax.result_info = "result[1][2]"}, tensor<4xi1> {jax.result_info = "result[1][3]"}) {
    %cst = stablehlo.constant dense<[[-1.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, 7.000000e+00], [-8.000000e+00, 3.000000e+00, -4.000000e+00, -5.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -8.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %cst_0 = stablehlo.constant dense<[1.300000e+01, 2.200000e+01, 2.100000e+01, 1.100000e+01, 1.000000e+00, 1.200000e+01]> : tensor<6xf32>
    %c = stablehlo.constant dense<[2, 5, 0, 1]> : tensor<4xi64>
    %cst_1 = stablehlo.constant dense<[2.800000e+02, -7.200000e+02, 2.520000e+02, 1.080000e+03, -8.400000e+01, 5.600000e+02]> : tensor<6xf32>
    %c_2 = stablehlo.constant dense<true> : tensor<4xi1>
    %cst_3 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
    %0 = stablehlo.reduce(%cst init: %cst_3) applies stablehlo.add across dimensions = [0] : (tensor<4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %1 = call @argmax(%cst) : (tensor<4x6xf32>) -> tensor<4xi64>
    %cst_4 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %2 = stablehlo.reduce(%cst init: %cst_4) applies stablehlo.multiply across dimensions = [0] : (tensor<4x6xf32>, tensor<f32>) -> tensor<6xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f32>) -> tensor<4x6xf32>
    %4 = stablehlo.compare GT, %cst, %3, FLOAT : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<4x6xi1>
    %c_6 = stablehlo.constant dense<false> : tensor<i1>
    %5 = stablehlo.reduce(%4 init: %c_6) applies stablehlo.or across dimensions = [1] : (tensor<4x6xi1>, tensor<i1>) -> tensor<4xi1>
    return %0, %1, %2, %5, %cst_0, %c, %cst_1, %c_2 : tensor<6xf32>, tensor<4xi64>, tensor<6xf32>, tensor<4xi1>, tensor<6xf32>, tensor<4xi64>, tensor<6xf32>, tensor<4xi1>
  }
  func.func private @argmax(%arg0: tensor<4x6xf32>) -> tensor<4xi64> {
    %0 = stablehlo.iota dim = 1 : tensor<4x6xi64>
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %1:2 = stablehlo.reduce(%arg0 init: %cst), (%0 init: %c) across dimensions = [1] : (tensor<4x6xf32>, tensor<4x6xi64>, tensor<f32>, tensor<i64>) -> (tensor<4xf32>, tensor<4xi64>)
     reducer(%arg1: tensor<f32>, %arg3: tensor<f32>) (%arg2: tensor<i64>, %arg4: tensor<i64>)  {
      %2 = stablehlo.compare GT, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %3 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %4 = stablehlo.or %2, %3 : tensor<i1>
      %5 = stablehlo.compare EQ, %arg1, %arg3, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %6 = stablehlo.compare LT, %arg2, %arg4, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      %7 = stablehlo.and %5, %6 : tensor<i1>
      %8 = stablehlo.or %4, %7 : tensor<i1>
      %9 = stablehlo.select %4, %arg1, %arg3 : tensor<i1>, tensor<f32>
      %10 = stablehlo.select %8, %arg2, %arg4 : tensor<i1>, tensor<i64>
      stablehlo.return %9, %10 : tensor<f32>, tensor<i64>
    }
    return %1#1 : tensor<4xi64>
  }
}

// case cumulative
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<4x6xf32> {jax.result_info = "result[0][0]"}, tensor<4x6xf32> {jax.result_info = "result[0][1]"}, tensor<4x6xf32> {jax.result_info = "result[1][0]"}, tensor<4x6xf32> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[-1.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, 7.000000e+00], [-8.000000e+00, 3.000000e+00, -4.000000e+00, -5.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -8.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %cst_0 = stablehlo.constant dense<[[-1.000000e+00, 7.000000e+00, 1.600000e+01, 2.200000e+01, 2.100000e+01, 2.800000e+01], [-8.000000e+00, -5.000000e+00, -9.000000e+00, -1.400000e+01, -1.100000e+01, -6.000000e+00], [7.000000e+00, 2.000000e+00, 9.000000e+00, 1.500000e+01, 1.100000e+01, 3.000000e+00], [5.000000e+00, 1.100000e+01, 1.000000e+01, 4.000000e+00, -3.000000e+00, -5.000000e+00]]> : tensor<4x6xf32>
    %cst_1 = stablehlo.constant dense<[[7.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, 3.000000e+00, 7.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, 6.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, 6.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -2.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %0 = call @cumsum(%cst) : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %1 = call @cummax(%cst) : (tensor<4x6xf32>) -> tensor<4x6xf32>
    return %0, %1, %cst_0, %cst_1 : tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>
  }
  func.func private @cumsum(%arg0: tensor<4x6xf32>) -> tensor<4x6xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 0], [5, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 1, 6>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
      %2 = stablehlo.add %arg1, %arg2 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
    return %1 : tensor<4x6xf32>
  }
  func.func private @cummax(%arg0: tensor<4x6xf32>) -> tensor<4x6xf32> {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<f32>
    %1 = "stablehlo.reduce_window"(%arg0, %0) <{base_dilations = array<i64: 1, 1>, padding = dense<[[0, 3], [0, 0]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 4, 1>, window_strides = array<i64: 1, 1>}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
      %2 = stablehlo.maximum %arg1, %arg2 : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<4x6xf32>, tensor<f32>) -> tensor<4x6xf32>
    return %1 : tensor<4x6xf32>
  }
}

// case reduce_window
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<7x3xf32> {jax.result_info = "result[0][0]"}, tensor<7x3xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[-1.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, 7.000000e+00], [-8.000000e+00, 3.000000e+00, -4.000000e+00, -5.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -8.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %cst_0 = stablehlo.constant dense<[[1.800000e+01, 1.700000e+01, 1.800000e+01], [1.800000e+01, 1.700000e+01, 1.800000e+01], [-2.000000e+00, 1.000000e+00, 9.000000e+00], [-2.000000e+00, 1.000000e+00, 9.000000e+00], [2.400000e+01, 2.000000e+01, 1.300000e+01], [2.400000e+01, 2.000000e+01, 1.300000e+01], [1.400000e+01, 7.000000e+00, 2.000000e+00]]> : tensor<7x3xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+01> : tensor<f32>
    %0 = "stablehlo.reduce_window"(%cst, %cst_1) <{base_dilations = array<i64: 2, 1>, padding = dense<[[1, 0], [2, 1]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 2>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 1, 2>}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      %1 = stablehlo.add %arg0, %arg1 : tensor<f32>
      stablehlo.return %1 : tensor<f32>
    }) : (tensor<4x6xf32>, tensor<f32>) -> tensor<7x3xf32>
    return %0, %cst_0 : tensor<7x3xf32>, tensor<7x3xf32>
  }
}

// case pooling gradient
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<4x6xf32> {jax.result_info = "result[0][0]"}, tensor<4x6xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[-1.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, 7.000000e+00], [-8.000000e+00, 3.000000e+00, -4.000000e+00, -5.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -8.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %cst_0 = stablehlo.constant dense<[[0.000000e+00, 0.000000e+00, 2.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+00], [2.000000e+00, 0.000000e+00, 2.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 1.000000e+00, 1.000000e+00, 0.000000e+00, 0.000000e+00, 2.000000e+00]]> : tensor<4x6xf32>
    %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
    %cst_2 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %1 = stablehlo.pad %cst, %cst_2, low = [0, 0], high = [1, 1], interior = [0, 0] : (tensor<4x6xf32>, tensor<f32>) -> tensor<5x7xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %2 = "stablehlo.select_and_scatter"(%1, %0, %cst_3) <{padding = dense<0> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 1, 2>}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      %4 = stablehlo.compare GE, %arg0, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %4 : tensor<i1>
    }, {
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      %4 = stablehlo.add %arg0, %arg1 : tensor<f32>
      stablehlo.return %4 : tensor<f32>
    }) : (tensor<5x7xf32>, tensor<4x3xf32>, tensor<f32>) -> tensor<5x7xf32>
    %3 = stablehlo.slice %2 [0:4, 0:6] : (tensor<5x7xf32>) -> tensor<4x6xf32>
    return %3, %cst_0 : tensor<4x6xf32>, tensor<4x6xf32>
  }
}

// case sort
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x6xf32> {jax.result_info = "result[0][0]"}, tensor<2x6xf32> {jax.result_info = "result[0][1]"}, tensor<4x6xf32> {jax.result_info = "result[0][2]"}, tensor<2x4xf32> {jax.result_info = "result[0][3]"}, tensor<2x4xi32> {jax.result_info = "result[0][4]"}, tensor<2x6xf32> {jax.result_info = "result[1][0]"}, tensor<2x6xf32> {jax.result_info = "result[1][1]"}, tensor<4x6xf32> {jax.result_info = "result[1][2]"}, tensor<2x4xf32> {jax.result_info = "result[1][3]"}, tensor<2x4xi32> {jax.result_info = "result[1][4]"}) {
    %cst = stablehlo.constant dense<[[2.000000e+00, 0x7FC00000, -0.000000e+00, 0.000000e+00, 2.000000e+00, 0xFF800000], [1.000000e+00, 1.000000e+00, 0.000000e+00, 1.000000e+00, 5.000000e+00, 0.000000e+00]]> : tensor<2x6xf32>
    %cst_0 = stablehlo.constant dense<[[-1.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, 7.000000e+00], [-8.000000e+00, 3.000000e+00, -4.000000e+00, -5.000000e+00, 3.000000e+00, 5.000000e+00], [7.000000e+00, -5.000000e+00, 7.000000e+00, 6.000000e+00, -4.000000e+00, -8.000000e+00], [5.000000e+00, 6.000000e+00, -1.000000e+00, -6.000000e+00, -7.000000e+00, -2.000000e+00]]> : tensor<4x6xf32>
    %cst_1 = stablehlo.constant dense<[[0xFF800000, -0.000000e+00, 0.000000e+00, 2.000000e+00, 2.000000e+00, 0x7FC00000], [0.000000e+00, 0.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00, 5.000000e+00]]> : tensor<2x6xf32>
    %cst_2 = stablehlo.constant dense<[[7.000000e+00, 9.000000e+00, 6.000000e+00, -1.000000e+00, -1.000000e+00, 8.000000e+00], [-4.000000e+00, 5.000000e+00, -8.000000e+00, 3.000000e+00, -5.000000e+00, 3.000000e+00]]> : tensor<2x6xf32>
    %cst_3 = stablehlo.constant dense<[[-8.000000e+00, -5.000000e+00, -4.000000e+00, -6.000000e+00, -7.000000e+00, -8.000000e+00], [-1.000000e+00, 3.000000e+00, -1.000000e+00, -5.000000e+00, -4.000000e+00, -2.000000e+00], [5.000000e+00, 6.000000e+00, 7.000000e+00, 6.000000e+00, -1.000000e+00, 5.000000e+00], [7.000000e+00, 8.000000e+00, 9.000000e+00, 6.000000e+00, 3.000000e+00, 7.000000e+00]]> : tensor<4x6xf32>
    %cst_4 = stablehlo.constant dense<[[0x7FC00000, 2.000000e+00, 2.000000e+00, 0.000000e+00], [5.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00]]> : tensor<2x4xf32>
    %c = stablehlo.constant dense<[[1, 0, 4, 3], [4, 0, 1, 3]]> : tensor<2x4xi32>
    %0 = stablehlo.slice %cst_0 [0:2, 0:6] : (tensor<4x6xf32>) -> tensor<2x6xf32>
    %1:2 = "stablehlo.sort"(%cst, %0) <{dimension = 1 : i64, is_stable = true}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<f32>):
      %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %3 = stablehlo.compare EQ, %arg0, %cst_5, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %4 = stablehlo.select %3, %cst_6, %arg0 : tensor<i1>, tensor<f32>
      %5 = stablehlo.compare NE, %arg0, %arg0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_7 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %6 = stablehlo.select %5, %cst_7, %4 : tensor<i1>, tensor<f32>
      %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.compare EQ, %arg1, %cst_8, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %8 = stablehlo.select %7, %cst_9, %arg1 : tensor<i1>, tensor<f32>
      %9 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_10 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %10 = stablehlo.select %9, %cst_10, %8 : tensor<i1>, tensor<f32>
      %11 = stablehlo.compare LT, %6, %10, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %11 : tensor<i1>
    }) : (tensor<2x6xf32>, tensor<2x6xf32>) -> (tensor<2x6xf32>, tensor<2x6xf32>)
    %2 = "stablehlo.sort"(%cst_0) <{dimension = 0 : i64, is_stable = true}> ({
    ^bb0(%arg0: tensor<f32>, %arg1: tensor<f32>):
      %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %3 = stablehlo.compare EQ, %arg0, %cst_5, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %4 = stablehlo.select %3, %cst_6, %arg0 : tensor<i1>, tensor<f32>
      %5 = stablehlo.compare NE, %arg0, %arg0, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_7 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %6 = stablehlo.select %5, %cst_7, %4 : tensor<i1>, tensor<f32>
      %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.compare EQ, %arg1, %cst_8, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %8 = stablehlo.select %7, %cst_9, %arg1 : tensor<i1>, tensor<f32>
      %9 = stablehlo.compare NE, %arg1, %arg1, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
      %cst_10 = stablehlo.constant dense<0x7FC00000> : tensor<f32>
      %10 = stablehlo.select %9, %cst_10, %8 : tensor<i1>, tensor<f32>
      %11 = stablehlo.compare LT, %6, %10, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %11 : tensor<i1>
    }) : (tensor<4x6xf32>) -> tensor<4x6xf32>
    %values, %indices = chlo.top_k(%cst, k = 4) : tensor<2x6xf32> -> (tensor<2x4xf32>, tensor<2x4xi32>)
    return %1#0, %1#1, %2, %values, %indices, %cst_1, %cst_2, %cst_3, %cst_4, %c : tensor<2x6xf32>, tensor<2x6xf32>, tensor<4x6xf32>, tensor<2x4xf32>, tensor<2x4xi32>, tensor<2x6xf32>, tensor<2x6xf32>, tensor<4x6xf32>, tensor<2x4xf32>, tensor<2x4xi32>
  }
}

// case dot float32
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x3x2xf32> {jax.result_info = "result[0][0]"}, tensor<2x3x2xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[[5.000000e+00, -3.000000e+00, -9.000000e+00, 4.000000e+00], [5.000000e+00, -6.000000e+00, 1.000000e+00, -2.000000e+00]], [[0.000000e+00, -9.000000e+00, 3.000000e+00, -5.000000e+00], [1.000000e+00, -1.000000e+00, 2.000000e+00, -7.000000e+00]], [[-3.000000e+00, 3.000000e+00, 5.000000e+00, -2.000000e+00], [-9.000000e+00, 4.000000e+00, 0.000000e+00, 3.000000e+00]]], [[[-6.000000e+00, -1.000000e+00, 7.000000e+00, 7.000000e+00], [-3.000000e+00, 3.000000e+00, -8.000000e+00, 6.000000e+00]], [[-4.000000e+00, -3.000000e+00, 9.000000e+00, 1.000000e+00], [7.000000e+00, -6.000000e+00, 5.000000e+00, 9.000000e+00]], [[-8.000000e+00, -5.000000e+00, -7.000000e+00, -5.000000e+00], [-4.000000e+00, -8.000000e+00, 8.000000e+00, -5.000000e+00]]]]> : tensor<2x3x2x4xf32>
    %cst_0 = stablehlo.constant dense<[[[[8.000000e+00, 5.000000e+00], [-6.000000e+00, 4.000000e+00]], [[5.000000e+00, -7.000000e+00], [-7.000000e+00, -2.000000e+00]]], [[[-8.000000e+00, -2.000000e+00], [0.000000e+00, 3.000000e+00]], [[1.000000e+00, -1.000000e+00], [-5.000000e+00, 2.000000e+00]]], [[[-1.000000e+00, 6.000000e+00], [4.000000e+00, 4.000000e+00]], [[1.000000e+00, -3.000000e+00], [-4.000000e+00, -1.000000e+00]]], [[[1.000000e+00, -3.000000e+00], [-7.000000e+00, -7.000000e+00]], [[-9.000000e+00, -6.000000e+00], [-2.000000e+00, -4.000000e+00]]]]> : tensor<4x2x2x2xf32>
    %cst_1 = stablehlo.constant dense<[[[9.200000e+01, -8.300000e+01], [1.170000e+02, 5.500000e+01], [0.000000e+00, -2.500000e+01]], [[6.400000e+01, -2.400000e+01], [1.200000e+01, -3.700000e+01], [-2.200000e+01, 4.500000e+01]]]> : tensor<2x3x2xf32>
    %0 = stablehlo.dot_general %cst, %cst_0, batching_dims = [2] x [1], contracting_dims = [0, 3] x [2, 0], precision = [DEFAULT, DEFAULT] : (tensor<2x3x2x4xf32>, tensor<4x2x2x2xf32>) -> tensor<2x3x2xf32>
    return %0, %cst_1 : tensor<2x3x2xf32>, tensor<2x3x2xf32>
  }
}

// case dot int8
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x3x2xi8> {jax.result_info = "result[0][0]"}, tensor<2x3x2xi8> {jax.result_info = "result[1][0]"}) {
    %c = stablehlo.constant dense<[[[[-6, -4, 4, -4], [8, 1, -7, 9]], [[7, 5, -7, 6], [4, 5, 4, 2]], [[-3, 8, 9, 4], [-3, 0, 1, -8]]], [[[-8, 0, 1, -5], [-4, -7, 8, 0]], [[-4, 5, 9, -4], [8, 5, 6, 0]], [[8, -7, -8, 9], [0, -2, 4, -4]]]]> : tensor<2x3x2x4xi8>
    %c_0 = stablehlo.constant dense<[[[[3, 7], [6, -7]], [[9, 4], [4, -6]]], [[[8, -2], [8, -5]], [[-8, 6], [2, -2]]], [[[9, 9], [-9, 2]], [[6, 4], [2, 0]]], [[[1, -4], [-7, -2]], [[4, 8], [9, -6]]]]> : tensor<4x2x2x2xi8>
    %c_1 = stablehlo.constant dense<[[[-40, 86], [-33, -19], [-115, -27]], [[44, 120], [82, 20], [-85, -44]]]> : tensor<2x3x2xi8>
    %0 = stablehlo.dot_general %c, %c_0, batching_dims = [2] x [1], contracting_dims = [0, 3] x [2, 0], precision = [DEFAULT, DEFAULT] : (tensor<2x3x2x4xi8>, tensor<4x2x2x2xi8>) -> tensor<2x3x2xi8>
    return %0, %c_1 : tensor<2x3x2xi8>, tensor<2x3x2xi8>
  }
}

// case dot complex64
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x3x2xcomplex<f32>> {jax.result_info = "result[0][0]"}, tensor<2x3x2xcomplex<f32>> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[[(-9.000000e+00,0.000000e+00), (9.000000e+00,0.000000e+00), (3.000000e+00,0.000000e+00), (5.000000e+00,0.000000e+00)], [(6.000000e+00,0.000000e+00), (-3.000000e+00,0.000000e+00), (7.000000e+00,0.000000e+00), (3.000000e+00,0.000000e+00)]], [[(3.000000e+00,0.000000e+00), (-2.000000e+00,0.000000e+00), (-3.000000e+00,0.000000e+00), (-2.000000e+00,0.000000e+00)], [(4.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (-9.000000e+00,0.000000e+00), (-9.000000e+00,0.000000e+00)]], [[(-6.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (2.000000e+00,0.000000e+00), (9.000000e+00,0.000000e+00)], [(5.000000e+00,0.000000e+00), (-4.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (5.000000e+00,0.000000e+00)]]], [[[(7.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (4.000000e+00,0.000000e+00), (-6.000000e+00,0.000000e+00)], [(-1.000000e+00,0.000000e+00), (8.000000e+00,0.000000e+00), (-2.000000e+00,0.000000e+00), (-9.000000e+00,0.000000e+00)]], [[(5.000000e+00,0.000000e+00), (-4.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (9.000000e+00,0.000000e+00)], [(-2.000000e+00,0.000000e+00), (-5.000000e+00,0.000000e+00), (-5.000000e+00,0.000000e+00), (7.000000e+00,0.000000e+00)]], [[(-5.000000e+00,0.000000e+00), (2.000000e+00,0.000000e+00), (-5.000000e+00,0.000000e+00), (6.000000e+00,0.000000e+00)], [(4.000000e+00,0.000000e+00), (2.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00), (-3.000000e+00,0.000000e+00)]]]]> : tensor<2x3x2x4xcomplex<f32>>
    %cst_0 = stablehlo.constant dense<[[[[(9.000000e+00,0.000000e+00), (5.000000e+00,0.000000e+00)], [(-2.000000e+00,0.000000e+00), (-9.000000e+00,0.000000e+00)]], [[(-7.000000e+00,0.000000e+00), (-1.000000e+00,0.000000e+00)], [(-1.000000e+00,0.000000e+00), (-2.000000e+00,0.000000e+00)]]], [[[(9.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(6.000000e+00,0.000000e+00), (-7.000000e+00,0.000000e+00)]], [[(-2.000000e+00,0.000000e+00), (-5.000000e+00,0.000000e+00)], [(-7.000000e+00,0.000000e+00), (1.000000e+00,0.000000e+00)]]], [[[(-7.000000e+00,0.000000e+00), (-2.000000e+00,0.000000e+00)], [(4.000000e+00,0.000000e+00), (6.000000e+00,0.000000e+00)]], [[(1.000000e+00,0.000000e+00), (2.000000e+00,0.000000e+00)], [(-4.000000e+00,0.000000e+00), (7.000000e+00,0.000000e+00)]]], [[[(-6.000000e+00,0.000000e+00), (4.000000e+00,0.000000e+00)], [(-8.000000e+00,0.000000e+00), (2.000000e+00,0.000000e+00)]], [[(-5.000000e+00,0.000000e+00), (-4.000000e+00,0.000000e+00)], [(-3.000000e+00,0.000000e+00), (5.000000e+00,0.000000e+00)]]]]> : tensor<4x2x2x2xcomplex<f32>>
    %cst_1 = stablehlo.constant dense<[[[(-7.000000e+00,0.000000e+00), (-7.500000e+01,0.000000e+00)], [(-6.800000e+01,0.000000e+00), (8.000000e+00,0.000000e+00)], [(-1.680000e+02,0.000000e+00), (1.500000e+01,0.000000e+00)]], [[(-6.400000e+01,0.000000e+00), (-3.800000e+01,0.000000e+00)], [(4.400000e+01,0.000000e+00), (1.300000e+01,0.000000e+00)], [(-5.700000e+01,0.000000e+00), (-3.300000e+01,0.000000e+00)]]]> : tensor<2x3x2xcomplex<f32>>
    %0 = stablehlo.dot_general %cst, %cst_0, batching_dims = [2] x [1], contracting_dims = [0, 3] x [2, 0], precision = [DEFAULT, DEFAULT] : (tensor<2x3x2x4xcomplex<f32>>, tensor<4x2x2x2xcomplex<f32>>) -> tensor<2x3x2xcomplex<f32>>
    return %0, %cst_1 : tensor<2x3x2xcomplex<f32>>, tensor<2x3x2xcomplex<f32>>
  }
}

// case feature groups
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x2x5x4xf32> {jax.result_info = "result[0][0]"}, tensor<2x2x5x4xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[[6.000000e+00, -5.000000e+00, 1.000000e+00], [-8.000000e+00, 7.000000e+00, 9.000000e+00], [-3.000000e+00, 1.000000e+00, 1.000000e+00]], [[5.000000e+00, -8.000000e+00, 1.000000e+00], [7.000000e+00, 2.000000e+00, 1.000000e+00], [-9.000000e+00, 8.000000e+00, -6.000000e+00]], [[-3.000000e+00, 3.000000e+00, -1.000000e+00], [1.000000e+00, 2.000000e+00, -6.000000e+00], [-9.000000e+00, 9.000000e+00, 6.000000e+00]], [[-7.000000e+00, 3.000000e+00, 0.000000e+00], [5.000000e+00, -7.000000e+00, 4.000000e+00], [4.000000e+00, 9.000000e+00, -4.000000e+00]]], [[[-1.000000e+00, -7.000000e+00, -9.000000e+00], [-9.000000e+00, -1.000000e+00, -6.000000e+00], [5.000000e+00, -6.000000e+00, 2.000000e+00]], [[1.000000e+00, -3.000000e+00, -1.000000e+00], [9.000000e+00, 9.000000e+00, -4.000000e+00], [9.000000e+00, -5.000000e+00, 6.000000e+00]], [[-3.000000e+00, 3.000000e+00, 3.000000e+00], [7.000000e+00, -2.000000e+00, 8.000000e+00], [7.000000e+00, -9.000000e+00, -8.000000e+00]], [[-7.000000e+00, 3.000000e+00, -3.000000e+00], [-7.000000e+00, -8.000000e+00, 8.000000e+00], [2.000000e+00, -9.000000e+00, -5.000000e+00]]]]> : tensor<2x4x3x3xf32>
    %cst_0 = stablehlo.constant dense<[[[[3.000000e+00, -4.000000e+00], [5.000000e+00, -4.000000e+00], [3.000000e+00, -8.000000e+00], [6.000000e+00, 5.000000e+00]], [[1.000000e+00, 3.000000e+00], [-8.000000e+00, 2.000000e+00], [-1.000000e+00, -9.000000e+00], [-9.000000e+00, -1.000000e+00]]], [[[4.000000e+00, 4.000000e+00], [-6.000000e+00, -7.000000e+00], [-5.000000e+00, -2.000000e+00], [-7.000000e+00, -9.000000e+00]], [[-3.000000e+00, -8.000000e+00], [-6.000000e+00, -5.000000e+00], [-2.000000e+00, -2.000000e+00], [-9.000000e+00, -1.000000e+00]]]]> : tensor<2x2x4x2xf32>
    %cst_1 = stablehlo.constant dense<[[[[-3.700000e+01, -5.200000e+01, 1.000000e+01, -1.100000e+01], [3.600000e+01, -5.600000e+01, 4.000000e+00, 4.900000e+01], [-3.500000e+01, -5.900000e+01, 4.000000e+00, 5.000000e+01], [4.000000e+01, -6.100000e+01, 2.200000e+01, 6.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]], [[-6.900000e+01, -3.900000e+01, 2.000000e+01, 2.600000e+01], [3.200000e+01, -5.700000e+01, 2.600000e+01, 8.600000e+01], [5.000000e+01, 5.600000e+01, -3.200000e+01, -8.000000e+01], [-4.000000e+01, 6.400000e+01, -5.600000e+01, -1.280000e+02], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]], [[[1.300000e+01, -5.200000e+01, 6.100000e+01, -1.100000e+01], [1.300000e+01, 2.700000e+01, 6.200000e+01, -2.300000e+01], [1.200000e+01, -7.000000e+01, -3.000000e+01, 5.000000e+01], [2.300000e+01, 4.100000e+01, -5.000000e+01, -1.600000e+01], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]], [[2.600000e+01, 2.600000e+01, 7.400000e+01, 2.600000e+01], [-3.900000e+01, -4.100000e+01, 5.800000e+01, -5.200000e+01], [-1.800000e+01, 4.000000e+01, -8.000000e+01, -8.000000e+01], [-2.000000e+00, -1.400000e+01, -4.000000e+01, 8.800000e+01], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]]]> : tensor<2x2x5x4xf32>
    %0 = stablehlo.convolution(%cst, %cst_0) dim_numbers = [b, f, 0, 1]x[0, 1, o, i]->[0, b, 1, f], window = {stride = [2, 1], pad = [[1, 2], [-1, 2]], lhs_dilate = [1, 2], rhs_dilate = [2, 1], reverse = [false, false]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<2x4x3x3xf32>, tensor<2x2x4x2xf32>) -> tensor<2x2x5x4xf32>
    return %0, %cst_1 : tensor<2x2x5x4xf32>, tensor<2x2x5x4xf32>
  }
}

// case batch groups
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x2x5x4xf32> {jax.result_info = "result[0][0]"}, tensor<2x2x5x4xf32> {jax.result_info = "result[1][0]"}) {
    %cst = stablehlo.constant dense<[[[[8.000000e+00, 7.000000e+00, -7.000000e+00], [-3.000000e+00, 3.000000e+00, -9.000000e+00], [1.000000e+00, 6.000000e+00, 5.000000e+00]], [[-8.000000e+00, -4.000000e+00, -8.000000e+00], [0.000000e+00, 9.000000e+00, 6.000000e+00], [5.000000e+00, 5.000000e+00, -3.000000e+00]]], [[[9.000000e+00, -7.000000e+00, -7.000000e+00], [-2.000000e+00, -1.000000e+00, -3.000000e+00], [-1.000000e+00, 7.000000e+00, -1.000000e+00]], [[-2.000000e+00, 3.000000e+00, -8.000000e+00], [7.000000e+00, 8.000000e+00, -9.000000e+00], [2.000000e+00, 9.000000e+00, -7.000000e+00]]], [[[-7.000000e+00, -7.000000e+00, 8.000000e+00], [-1.000000e+00, 9.000000e+00, -8.000000e+00], [4.000000e+00, 3.000000e+00, 1.000000e+00]], [[2.000000e+00, -7.000000e+00, -9.000000e+00], [2.000000e+00, 6.000000e+00, 8.000000e+00], [5.000000e+00, -1.000000e+00, 8.000000e+00]]], [[[-9.000000e+00, 3.000000e+00, 0.000000e+00], [4.000000e+00, 7.000000e+00, -6.000000e+00], [5.000000e+00, -9.000000e+00, -1.000000e+00]], [[-8.000000e+00, -5.000000e+00, 9.000000e+00], [-2.000000e+00, 3.000000e+00, 9.000000e+00], [8.000000e+00, -8.000000e+00, -3.000000e+00]]]]> : tensor<4x2x3x3xf32>
    %cst_0 = stablehlo.constant dense<[[[[9.000000e+00, 5.000000e+00], [-2.000000e+00, -8.000000e+00], [3.000000e+00, -6.000000e+00], [8.000000e+00, -4.000000e+00]], [[-1.000000e+00, 1.000000e+00], [0.000000e+00, 1.000000e+00], [6.000000e+00, 0.000000e+00], [-3.000000e+00, -1.000000e+00]]], [[[6.000000e+00, 1.000000e+00], [-1.000000e+00, 9.000000e+00], [-5.000000e+00, -1.000000e+00], [9.000000e+00, 6.000000e+00]], [[1.000000e+00, -8.000000e+00], [1.000000e+00, -2.000000e+00], [9.000000e+00, 1.000000e+00], [1.000000e+00, 2.000000e+00]]]]> : tensor<2x2x4x2xf32>
    %cst_1 = stablehlo.constant dense<[[[[-6.900000e+01, -1.500000e+01, 8.700000e+01, 2.100000e+01], [2.700000e+01, 7.800000e+01, -5.100000e+01, 1.170000e+02], [-5.700000e+01, -2.100000e+01, -6.400000e+01, 8.000000e+00], [-4.800000e+01, 6.300000e+01, 3.200000e+01, -2.400000e+01], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]], [[-6.500000e+01, -1.700000e+01, 6.600000e+01, 1.300000e+01], [2.000000e+00, 7.300000e+01, -3.800000e+01, 8.100000e+01], [6.900000e+01, 1.500000e+01, -4.500000e+01, 1.200000e+01], [-2.700000e+01, -7.800000e+01, 2.100000e+01, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]], [[[6.000000e+00, 9.000000e+00, 5.400000e+01, -3.300000e+01], [7.200000e+01, -7.800000e+01, -9.000000e+00, 4.800000e+01], [1.500000e+01, 6.000000e+00, -4.800000e+01, 1.600000e+01], [-5.100000e+01, -3.000000e+01, -7.200000e+01, -9.600000e+01], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]], [[9.000000e+00, 8.000000e+00, 4.200000e+01, -2.400000e+01], [3.100000e+01, -6.200000e+01, 3.000000e+00, 4.400000e+01], [-6.000000e+00, -9.000000e+00, -3.600000e+01, 9.000000e+00], [-7.200000e+01, 7.800000e+01, -7.200000e+01, -8.400000e+01], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]]]> : tensor<2x2x5x4xf32>
    %0 = stablehlo.convolution(%cst, %cst_0) dim_numbers = [b, f, 0, 1]x[0, 1, o, i]->[0, b, 1, f], window = {stride = [2, 1], pad = [[1, 2], [-1, 2]], lhs_dilate = [1, 2], rhs_dilate = [2, 1], reverse = [false, false]} {batch_group_count = 2 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision DEFAULT>]} : (tensor<4x2x3x3xf32>, tensor<2x2x4x2xf32>) -> tensor<2x2x5x4xf32>
    return %0, %cst_1 : tensor<2x2x5x4xf32>, tensor<2x2x5x4xf32>
  }
}

// case fft
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<4x7xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<4x7xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<4x12xf64> {jax.result_info = "result[0][2]"}, tensor<4x13xf64> {jax.result_info = "result[0][3]"}, tensor<4x4xcomplex<f64>> {jax.result_info = "result[0][4]"}, tensor<4x7xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<4x7xcomplex<f64>> {jax.result_info = "result[1][1]"}, tensor<4x12xf64> {jax.result_info = "result[1][2]"}, tensor<4x13xf64> {jax.result_info = "result[1][3]"}, tensor<4x4xcomplex<f64>> {jax.result_info = "result[1][4]"}) {
    %cst = stablehlo.constant dense<[[(2.0164295512421895E-4,-0.030583469513263579), (0.32391197763142832,0.48466831595083715), (0.95202186799980159,1.6003561315936594), (-0.30075585250454295,-2.2808577563443642), (1.4367365400889385,0.26094817905342854), (-0.63269421252011238,-1.0991190631678631), (-0.80832770188612491,0.59219669140448805)], [(-0.36626701885025204,-1.3133134374284661), (-0.11471739196713679,-0.49539956700399346), (-1.4013182000990516,0.20273375576037383), (-0.035094784128846791,0.61350938643537223), (-1.6674865904394212,0.07479408933657207), (1.3921384005454986,-0.79283093898781143), (-0.080996951407694167,-0.55353221771540795)], [(-0.64195772469597412,0.88450289124937908), (-0.90833811828357247,-0.0054996156865385528), (-0.38443047420819676,-1.6838143968410575), (-0.22307946843042645,0.84366270826969159), (-1.0445109656113605,0.41624847971347423), (-0.91979509382283453,0.87341554525194675), (-0.18717500506153661,-0.33662746637668162)], [(-0.52078374779564096,0.82815651842660964), (0.93921310367832111,-1.0610649200016748), (1.137870374245525,0.56999981086545937), (0.016021203599889625,-0.49038030962805695), (0.47359957205452774,0.67435170492014651), (-1.33518837362512,1.0056441164163901), (0.63741770943261489,-0.73599015200852935)]]> : tensor<4x7xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[(-4.2637852831061753,-0.95382498605588084), (-0.71470694080797603,-3.5970587043497098), (0.54618549422477103,0.62019126911384537), (-5.0326124546024937,3.5277781516473015), (1.4463506172601877,1.8075564883850603), (-3.0450612562573944,-0.021869197803170537), (0.36198188458187852,1.1985644982023675)], [(2.2256254132847078,2.1576132613337293), (4.8325100983505163,-2.1457706446303773), (-0.2111976622766123,-5.243195415169307), (-16.913525951185143,-1.1994118588071374), (9.4954378194560504,-4.8053707697657746), (1.2107511687860226,-1.6970006209947333), (-11.134775003843387,5.4459144200773775)], [(-2.4125998935926027,1.9928193351701529), (-3.0712793023460732,3.7464514184239022), (4.1027938131288417,-0.024167221136877304), (1.2753076748546981,1.5533808338209054), (3.0986451336846343,-6.2155164440613184), (0.45654668306787616,1.4063201458257155), (-1.7323513144620741,6.9142463171233235)], [(8.3351368104721182,-5.0861714945403129), (-0.85248609559433541,4.6877215870639484), (0.52116026207424571,-10.376413730275235), (3.6616152186871691,4.9295865436975177), (6.0324874035763969,-1.5085385445228425), (0.64732053652646637,-0.51346917278299453), (1.1401711288011569,2.5432973886391439)]]> : tensor<4x7xcomplex<f64>>
    %cst_1 = stablehlo.constant dense<[[(0.13872775168064463,-0.067484424431868251), (-0.4058919037472295,0.57507223657293616), (-0.02608724528132246,-0.029500673062685095), (0.71689003478490243,-0.38292390249874553), (-0.60747198258020596,0.31469048822709239), (0.17710506811254448,-0.53655661062384186), (0.0069299199857904004,0.096119416303848653)], [(-0.32482036233527195,-0.32343413280048017), (-0.028867279728367175,-0.64252242684162497), (-0.082788446111197553,-0.030884239691761777), (0.058733489600660202,0.41021511958307255), (-0.0063900616768763152,-0.66431228043021118), (-0.31035095121464285,-0.0031428369321476902), (0.32821659261544367,-0.059232640315312876)], [(-0.61561240715912868,0.14169830651145912), (0.30800837304150125,0.0044142502360417979), (-0.15880665280364312,0.12839002649286688), (-0.39224748114598657,0.068069619950441404), (0.33909306974107767,0.04824943930635095), (0.15496488241271353,0.57912975690791102), (-0.2773575087825082,-0.085448508155692091)], [(0.1925928345128739,0.11295953842719203), (0.17846250823150664,0.23425943977584243), (-0.16732640669775031,-0.071129284853158656), (-0.17675452648812065,0.16286151844881167), (-0.44417566185578022,0.80534066027495366), (0.056307499864352101,0.049168443378627878), (-0.15988999536272244,-0.46530379702565938)]]> : tensor<4x7xcomplex<f64>>
    %cst_2 = stablehlo.constant dense<[[-0.13666003685214306, 0.064087571942209112, 0.03083790085892963, -0.078106137734001851, -0.015286509549564601, 0.091512352313824777, 0.013204847300144817, -0.2160991272604485, -0.038910116113125871, -0.05944948406411435, -0.099172185307926347, 0.061839212369530557], [0.30604697767824529, 0.17916131506769975, -0.014025267187681045, -0.0081649730334494748, -0.0076706095500624159, 0.16960520716546484, 0.17516409438768715, 0.024891379242431084, -0.32232095987109705, 0.27239053147367703, 0.11030810109146613, -0.18947846558783787], [-0.073303562648284692, 0.094178548151713142, -0.18040882091703553, -0.062656590360471137, -0.15330509136646298, 0.01272464078573643, 0.22029001452110414, 0.01622695554492061, 0.081849137709774963, 0.2004634610401505, -0.058450274807538255, -0.036284746427346373], [0.13310950369385127, -0.0096776166243296435, -0.50034363206927657, 0.019356423691659685, -0.14981208289212664, 0.31507146997399255, 0.023713288127141647, -0.636112186336797, 0.02385390877597417, 0.012493217156470022, 0.22722834552250559, 0.16629171392994052]]> : tensor<4x12xf64>
    %cst_3 = stablehlo.constant dense<[[0.14938360619799235, 0.40084219345625965, -0.57248167350560553, -0.24990823555254918, -0.19261228114624204, 0.026974174709133675, 0.87189659550367482, -0.34981157219182535, -0.63221096048457803, -0.042882605324283438, 0.47736468796069476, 0.040516869568373186, 0.073130843764079384], [-0.32163215798796585, -0.21760745990817634, 0.10823649018961046, 0.40342532983335488, -0.086168492497627439, 0.42864478477741652, -0.41194479751019397, -0.43019334063450543, 0.36960723022294112, -0.13639074279537439, -0.23387214633932085, 0.39234966299553747, -0.23072137919594818], [-0.61358584427167917, -0.071840894334744082, 0.36689516403509892, -0.060038722607480971, -0.06898622784894666, -0.16769125117756567, -0.31555539496317253, 0.34564715665924262, 0.30675428683398775, 0.30042735700483897, -0.33546017676797435, -0.36038199939869414, 0.031858822141115045], [0.24746795622891354, 0.12641020012460599, 0.22525503216255924, -0.2525677502716861, 0.06035882932557695, 0.046870847237356086, 0.057019638154459706, 0.14069135952343154, -0.8731066728588962, 0.027212651176344416, -0.38555693515919515, -0.25508157508821216, 0.31424267164910108]]> : tensor<4x13xf64>
    %cst_4 = stablehlo.constant dense<[[(-4.2637852831061753,0.000000e+00), (-0.17636252811304853,-2.3978116012760391), (-1.2494378810163114,0.32103023345850801), (-1.793130918671153,0.86011083163112012)], [(5.2803811118784134,3.6218923779370211), (2.9863406135758366,-2.3445340166347606), (0.21806143712492715,-2.3648631211931566), (-5.4405192738043704,0.15456334285785278)], [(-2.4125998935926027,0.000000e+00), (-2.401815308404073,-1.5838974493497111), (2.2796702480983591,-0.71524368348129697), (2.1869764042696662,3.8844486389411124)], [(5.2803811118784134,-3.6218923779370211), (-5.9936305497188611,-0.37909641650671499), (0.86595571543013383,-4.3397065546402516), (6.5785265190716098,4.8674786567316461)]]> : tensor<4x4xcomplex<f64>>
    %0 = call @fft(%cst) : (tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>>
    %1 = call @fft_0(%cst) : (tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>>
    %2 = call @fft_1(%cst) : (tensor<4x7xcomplex<f64>>) -> tensor<4x12xf64>
    %c = stablehlo.constant dense<0> : tensor<i64>
    %3 = call @_pad(%cst, %c) : (tensor<4x7xcomplex<f64>>, tensor<i64>) -> tensor<4x7xcomplex<f64>>
    %4 = call @fft_2(%3) : (tensor<4x7xcomplex<f64>>) -> tensor<4x13xf64>
    %5 = stablehlo.real %cst : (tensor<4x7xcomplex<f64>>) -> tensor<4x7xf64>
    %6 = call @fft_3(%5) : (tensor<4x7xf64>) -> tensor<4x4xcomplex<f64>>
    return %0, %1, %2, %4, %6, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4 : tensor<4x7xcomplex<f64>>, tensor<4x7xcomplex<f64>>, tensor<4x12xf64>, tensor<4x13xf64>, tensor<4x4xcomplex<f64>>, tensor<4x7xcomplex<f64>>, tensor<4x7xcomplex<f64>>, tensor<4x12xf64>, tensor<4x13xf64>, tensor<4x4xcomplex<f64>>
  }
  func.func private @fft(%arg0: tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = FFT, length = [4, 7] : (tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>>
    return %0 : tensor<4x7xcomplex<f64>>
  }
  func.func private @fft_0(%arg0: tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = IFFT, length = [7] : (tensor<4x7xcomplex<f64>>) -> tensor<4x7xcomplex<f64>>
    return %0 : tensor<4x7xcomplex<f64>>
  }
  func.func private @fft_1(%arg0: tensor<4x7xcomplex<f64>>) -> tensor<4x12xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [4, 12] : (tensor<4x7xcomplex<f64>>) -> tensor<4x12xf64>
    return %0 : tensor<4x12xf64>
  }
  func.func private @_pad(%arg0: tensor<4x7xcomplex<f64>>, %arg1: tensor<i64>) -> tensor<4x7xcomplex<f64>> {
    %0 = stablehlo.convert %arg1 : (tensor<i64>) -> tensor<complex<f64>>
    %1 = stablehlo.pad %arg0, %0, low = [0, 0], high = [0, 0], interior = [0, 0] : (tensor<4x7xcomplex<f64>>, tensor<complex<f64>>) -> tensor<4x7xcomplex<f64>>
    return %1 : tensor<4x7xcomplex<f64>>
  }
  func.func private @fft_2(%arg0: tensor<4x7xcomplex<f64>>) -> tensor<4x13xf64> {
    %0 = stablehlo.fft %arg0, type = IRFFT, length = [13] : (tensor<4x7xcomplex<f64>>) -> tensor<4x13xf64>
    return %0 : tensor<4x13xf64>
  }
  func.func private @fft_3(%arg0: tensor<4x7xf64>) -> tensor<4x4xcomplex<f64>> {
    %0 = stablehlo.fft %arg0, type = RFFT, length = [4, 7] : (tensor<4x7xf64>) -> tensor<4x4xcomplex<f64>>
    return %0 : tensor<4x4xcomplex<f64>>
  }
}

// case RNG_THREE_FRY
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2xui64> {jax.result_info = "result[0][0]"}, tensor<3x5xui32> {jax.result_info = "result[0][1]"}, tensor<2xui64> {jax.result_info = "result[0][2]"}, tensor<1x2x2xui32> {jax.result_info = "result[0][3]"}, tensor<2xui64> {jax.result_info = "result[0][4]"}, tensor<ui32> {jax.result_info = "result[0][5]"}, tensor<2xui64> {jax.result_info = "result[0][6]"}, tensor<3xui64> {jax.result_info = "result[0][7]"}, tensor<2xui64> {jax.result_info = "result[0][8]"}, tensor<5xui8> {jax.result_info = "result[0][9]"}, tensor<2xui64> {jax.result_info = "result[1][0]"}, tensor<3x5xui32> {jax.result_info = "result[1][1]"}, tensor<2xui64> {jax.result_info = "result[1][2]"}, tensor<1x2x2xui32> {jax.result_info = "result[1][3]"}, tensor<2xui64> {jax.result_info = "result[1][4]"}, tensor<ui32> {jax.result_info = "result[1][5]"}, tensor<2xui64> {jax.result_info = "result[1][6]"}, tensor<3xui64> {jax.result_info = "result[1][7]"}, tensor<2xui64> {jax.result_info = "result[1][8]"}, tensor<5xui8> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[81985529216486895, 18446744073709551614]> : tensor<2xui64>
    %c_0 = stablehlo.constant dense<[81985529216486895, 7]> : tensor<2xui64>
    %c_1 = stablehlo.constant dense<[[2968789339, 3784990900, 188576916, 2901984476, 2862930057], [1973758215, 3554510355, 902882801, 2396094436, 2083461592], [3732519869, 387185944, 2963079838, 2105865281, 1822680882]]> : tensor<3x5xui32>
    %c_2 = stablehlo.constant dense<[81985529216486895, 0]> : tensor<2xui64>
    %c_3 = stablehlo.constant dense<[[[2968789339, 188576916], [3784990900, 2901984476]]]> : tensor<1x2x2xui32>
    %c_4 = stablehlo.constant dense<[81985529216486895, 18446744073709551615]> : tensor<2xui64>
    %c_5 = stablehlo.constant dense<[81985529216486895, 1]> : tensor<2xui64>
    %c_6 = stablehlo.constant dense<[16256412134126395739, 12463928418108273812, 7725297290937948297]> : tensor<3xui64>
    %c_7 = stablehlo.constant dense<[81985529216486895, 1]> : tensor<2xui64>
    %c_8 = stablehlo.constant dense<[91, 180, 148, 220, 137]> : tensor<5xui8>
    %output_state, %output = stablehlo.rng_bit_generator %c, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x5xui32>)
    %output_state_9, %output_10 = stablehlo.rng_bit_generator %c, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<1x2x2xui32>)
    %output_state_11, %output_12 = stablehlo.rng_bit_generator %c, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<ui32>)
    %output_state_13, %output_14 = stablehlo.rng_bit_generator %c, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    %output_state_15, %output_16 = stablehlo.rng_bit_generator %c, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<5xui8>)
    %c_17 = stablehlo.constant dense<2968789339> : tensor<ui32>
    return %output_state, %output, %output_state_9, %output_10, %output_state_11, %output_12, %output_state_13, %output_14, %output_state_15, %output_16, %c_0, %c_1, %c_2, %c_3, %c_4, %c_17, %c_5, %c_6, %c_7, %c_8 : tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<1x2x2xui32>, tensor<2xui64>, tensor<ui32>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<5xui8>, tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<1x2x2xui32>, tensor<2xui64>, tensor<ui32>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<5xui8>
  }
}

// case RNG_PHILOX
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2xui64> {jax.result_info = "result[0][0]"}, tensor<3x5xui32> {jax.result_info = "result[0][1]"}, tensor<2xui64> {jax.result_info = "result[0][2]"}, tensor<1x2x2xui32> {jax.result_info = "result[0][3]"}, tensor<2xui64> {jax.result_info = "result[0][4]"}, tensor<ui32> {jax.result_info = "result[0][5]"}, tensor<2xui64> {jax.result_info = "result[0][6]"}, tensor<3xui64> {jax.result_info = "result[0][7]"}, tensor<2xui64> {jax.result_info = "result[0][8]"}, tensor<5xui8> {jax.result_info = "result[0][9]"}, tensor<2xui64> {jax.result_info = "result[1][0]"}, tensor<3x5xui32> {jax.result_info = "result[1][1]"}, tensor<2xui64> {jax.result_info = "result[1][2]"}, tensor<1x2x2xui32> {jax.result_info = "result[1][3]"}, tensor<2xui64> {jax.result_info = "result[1][4]"}, tensor<ui32> {jax.result_info = "result[1][5]"}, tensor<2xui64> {jax.result_info = "result[1][6]"}, tensor<3xui64> {jax.result_info = "result[1][7]"}, tensor<2xui64> {jax.result_info = "result[1][8]"}, tensor<5xui8> {jax.result_info = "result[1][9]"}) {
    %c = stablehlo.constant dense<[81985529216486895, 18446744073709551614]> : tensor<2xui64>
    %c_0 = stablehlo.constant dense<[81985529216486895, 2]> : tensor<2xui64>
    %c_1 = stablehlo.constant dense<[[172511636, 1103493126, 3598856174, 948282324, 1105943027], [812877280, 1535849353, 2724394620, 1879495268, 3609187550], [989808270, 1085667176, 886725905, 2728716375, 4236367353]]> : tensor<3x5xui32>
    %c_2 = stablehlo.constant dense<[81985529216486895, 18446744073709551615]> : tensor<2xui64>
    %c_3 = stablehlo.constant dense<[[[172511636, 1103493126], [3598856174, 948282324]]]> : tensor<1x2x2xui32>
    %c_4 = stablehlo.constant dense<[81985529216486895, 18446744073709551615]> : tensor<2xui64>
    %c_5 = stablehlo.constant dense<[81985529216486895, 0]> : tensor<2xui64>
    %c_6 = stablehlo.constant dense<[4739466887703318932, 4072841572553732078, 3491281334367377907]> : tensor<3xui64>
    %c_7 = stablehlo.constant dense<[81985529216486895, 0]> : tensor<2xui64>
    %c_8 = stablehlo.constant dense<[148, 6, 238, 212, 243]> : tensor<5xui8>
    %output_state, %output = stablehlo.rng_bit_generator %c, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x5xui32>)
    %output_state_9, %output_10 = stablehlo.rng_bit_generator %c, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<1x2x2xui32>)
    %output_state_11, %output_12 = stablehlo.rng_bit_generator %c, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<ui32>)
    %output_state_13, %output_14 = stablehlo.rng_bit_generator %c, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
    %output_state_15, %output_16 = stablehlo.rng_bit_generator %c, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<5xui8>)
    %c_17 = stablehlo.constant dense<172511636> : tensor<ui32>
    return %output_state, %output, %output_state_9, %output_10, %output_state_11, %output_12, %output_state_13, %output_14, %output_state_15, %output_16, %c_0, %c_1, %c_2, %c_3, %c_4, %c_17, %c_5, %c_6, %c_7, %c_8 : tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<1x2x2xui32>, tensor<2xui64>, tensor<ui32>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<5xui8>, tensor<2xui64>, tensor<3x5xui32>, tensor<2xui64>, tensor<1x2x2xui32>, tensor<2xui64>, tensor<ui32>, tensor<2xui64>, tensor<3xui64>, tensor<2xui64>, tensor<5xui8>
  }
}

// case cholesky float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xf64> {jax.result_info = "result[0][0]"}, tensor<3x3xf64> {jax.result_info = "result[0][1]"}, tensor<3x3xf64> {jax.result_info = "result[1][0]"}, tensor<3x3xf64> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[2.1986509620158312, 1.3074328573654557, 0.86837976975249242], [1.3074328573654557, 1.0714173622192977, -0.13582958367003009], [0.86837976975249242, -0.13582958367003009, 2.9769488228838505]]> : tensor<3x3xf64>
    %cst_0 = stablehlo.constant dense<[[1.4827848670713601, 0.000000e+00, 0.000000e+00], [0.88174143559190665, 0.54217100898113435, 0.000000e+00], [0.58564110616236886, -1.2029665964340859, 1.0894240154873394]]> : tensor<3x3xf64>
    %cst_1 = stablehlo.constant dense<[[0x7FF8000000000000, 0.000000e+00, 0.000000e+00], [0x7FF8000000000000, 0x7FF8000000000000, 0.000000e+00], [0x7FF8000000000000, 0x7FF8000000000000, 0x7FF8000000000000]]> : tensor<3x3xf64>
    %0 = stablehlo.transpose %cst, dims = [1, 0] : (tensor<3x3xf64>) -> tensor<3x3xf64>
    %1 = stablehlo.add %cst, %0 : tensor<3x3xf64>
    %cst_2 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %2 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %3 = stablehlo.divide %1, %2 : tensor<3x3xf64>
    %4:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%3) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], []) {i=3, j=3, k=3, l=3}, custom>} : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %5 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %6 = stablehlo.compare EQ, %4#1, %5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %7 = stablehlo.broadcast_in_dim %6, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_3 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %10 = stablehlo.select %9, %4#0, %8 : tensor<3x3xi1>, tensor<3x3xf64>
    %11 = stablehlo.iota dim = 0 : tensor<3x3xi64>
    %c_4 = stablehlo.constant dense<0> : tensor<i64>
    %12 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i64>) -> tensor<3x3xi64>
    %13 = stablehlo.add %11, %12 : tensor<3x3xi64>
    %14 = stablehlo.iota dim = 1 : tensor<3x3xi64>
    %15 = stablehlo.compare GE, %13, %14, SIGNED : (tensor<3x3xi64>, tensor<3x3xi64>) -> tensor<3x3xi1>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %16 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %17 = stablehlo.select %15, %10, %16 : tensor<3x3xi1>, tensor<3x3xf64>
    %18 = stablehlo.negate %cst : tensor<3x3xf64>
    %19 = stablehlo.transpose %18, dims = [1, 0] : (tensor<3x3xf64>) -> tensor<3x3xf64>
    %20 = stablehlo.add %18, %19 : tensor<3x3xf64>
    %cst_6 = stablehlo.constant dense<2.000000e+00> : tensor<f64>
    %21 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %22 = stablehlo.divide %20, %21 : tensor<3x3xf64>
    %23:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%22) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], []) {i=3, j=3, k=3, l=3}, custom>} : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<i32>)
    %c_7 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<i32>
    %25 = stablehlo.compare EQ, %23#1, %24, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %26 = stablehlo.broadcast_in_dim %25, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_8 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %27 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %28 = stablehlo.broadcast_in_dim %26, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %29 = stablehlo.select %28, %23#0, %27 : tensor<3x3xi1>, tensor<3x3xf64>
    %30 = stablehlo.iota dim = 0 : tensor<3x3xi64>
    %c_9 = stablehlo.constant dense<0> : tensor<i64>
    %31 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i64>) -> tensor<3x3xi64>
    %32 = stablehlo.add %30, %31 : tensor<3x3xi64>
    %33 = stablehlo.iota dim = 1 : tensor<3x3xi64>
    %34 = stablehlo.compare GE, %32, %33, SIGNED : (tensor<3x3xi64>, tensor<3x3xi64>) -> tensor<3x3xi1>
    %cst_10 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %35 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %36 = stablehlo.select %34, %29, %35 : tensor<3x3xi1>, tensor<3x3xf64>
    return %17, %36, %cst_0, %cst_1 : tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>
  }
}

// case lu float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x3xf64> {jax.result_info = "result[0][0]"}, tensor<2x3xi32> {jax.result_info = "result[0][1]"}, tensor<3x4xf64> {jax.result_info = "result[0][2]"}, tensor<3xi32> {jax.result_info = "result[0][3]"}, tensor<4x3xf64> {jax.result_info = "result[0][4]"}, tensor<3xi32> {jax.result_info = "result[0][5]"}, tensor<2x4x3xf64> {jax.result_info = "result[1][0]"}, tensor<2x3xi32> {jax.result_info = "result[1][1]"}, tensor<3x4xf64> {jax.result_info = "result[1][2]"}, tensor<3xi32> {jax.result_info = "result[1][3]"}, tensor<4x3xf64> {jax.result_info = "result[1][4]"}, tensor<3xi32> {jax.result_info = "result[1][5]"}) {
    %cst = stablehlo.constant dense<[[[-0.051229479498743465, 0.038954626455999015, 1.1896648178406266], [0.71055809136978154, -1.2192775440104588, 0.45760826070855726], [0.74508920937913858, 2.123805895927743, -1.6791490967541916], [-0.53635229993399103, 1.3333711880873349, -1.3550702986066929]], [[-1.1994605839247261, 0.51708219538029776, 1.0184086608787832], [-0.66868048737555419, 0.54012717229206142, 0.11695526942994706], [1.518749034018734, -0.0015184397087367929, 0.99024731196806681], [-0.90311785931426536, -0.18487884946202174, -0.096704453761818826]]]> : tensor<2x4x3xf64>
    %cst_0 = stablehlo.constant dense<[[[0.74508920937913858, 2.123805895927743, -1.6791490967541916], [0.95365505556290264, -3.2446557736962509, 2.0589372858720738], [-0.068756168863902248, -0.057010480054663262, 1.1915939620665388], [-0.71984977527847704, -0.88212512655709852, -0.62736561990860384]], [[1.518749034018734, -0.0015184397087367929, 0.99024731196806681], [-0.44028372851449393, 0.53945862799557431, 0.5529450480947028], [-0.789768788033962, 0.95629757745956057, 1.2716950703444674], [-0.59464588229204773, -0.3443856001944508, 0.53673900365794103]]]> : tensor<2x4x3xf64>
    %c = stablehlo.constant dense<[[2, 1, 2], [2, 1, 2]]> : tensor<2x3xi32>
    %cst_1 = stablehlo.constant dense<[[1.1896648178406266, 0.45760826070855726, -1.6791490967541916, -1.3550702986066929], [0.032744203133371612, -1.2342615618546087, 2.1787882950430797, 1.377741885204911], [-0.043062111891087648, -0.59166038387957332, 1.9618842221304003, 0.22045080393442273]]> : tensor<3x4xf64>
    %c_2 = stablehlo.constant dense<[2, 1, 2]> : tensor<3xi32>
    %cst_3 = stablehlo.constant dense<[[0.000000e+00, 0.038954626455999015, 1.1896648178406266], [0.000000e+00, 2.123805895927743, -1.6791490967541916], [0.000000e+00, -0.57410027269833963, -0.50639169363919478], [0.000000e+00, 0.62782158701225277, 0.59413345762075642]]> : tensor<4x3xf64>
    %c_4 = stablehlo.constant dense<[0, 2, 2]> : tensor<3xi32>
    %0:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%cst) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n], [i]) {i=2, j=4, k=3, l=4, m=3, n=3}, custom>} : (tensor<2x4x3xf64>) -> (tensor<2x4x3xf64>, tensor<2x3xi32>, tensor<2xi32>)
    %c_5 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<2x3xi32>
    %2 = stablehlo.subtract %0#1, %1 : tensor<2x3xi32>
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %4 = stablehlo.compare GE, %0#2, %3, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_7 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %6 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<2x4x3xf64>
    %7 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x4x3xi1>
    %8 = stablehlo.select %7, %0#0, %6 : tensor<2x4x3xi1>, tensor<2x4x3xf64>
    %9 = stablehlo.iota dim = 1 : tensor<2x4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i64>
    %c_9 = stablehlo.constant dense<0> : tensor<i64>
    %10:4 = stablehlo.while(%iterArg = %2, %iterArg_22 = %c_9, %iterArg_23 = %c_8, %iterArg_24 = %9) : tensor<2x3xi32>, tensor<i64>, tensor<i64>, tensor<2x4xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call(%iterArg, %iterArg_23, %iterArg_24) : (tensor<2x3xi32>, tensor<i64>, tensor<2x4xi32>) -> (tensor<i64>, tensor<2x4xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<2x3xi32>, tensor<i64>, tensor<i64>, tensor<2x4xi32>
    }
    %11 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %12 = stablehlo.reshape %11 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %13 = stablehlo.transpose %12, dims = [1, 0] : (tensor<4x3xf64>) -> tensor<3x4xf64>
    %14:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%13) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=4, k=3, l=4, m=3}, custom>} : (tensor<3x4xf64>) -> (tensor<3x4xf64>, tensor<3xi32>, tensor<i32>)
    %c_10 = stablehlo.constant dense<1> : tensor<i32>
    %15 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %16 = stablehlo.subtract %14#1, %15 : tensor<3xi32>
    %c_11 = stablehlo.constant dense<0> : tensor<i32>
    %17 = stablehlo.broadcast_in_dim %c_11, dims = [] : (tensor<i32>) -> tensor<i32>
    %18 = stablehlo.compare GE, %14#2, %17, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %19 = stablehlo.broadcast_in_dim %18, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_12 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %20 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f64>) -> tensor<3x4xf64>
    %21 = stablehlo.broadcast_in_dim %19, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x4xi1>
    %22 = stablehlo.select %21, %14#0, %20 : tensor<3x4xi1>, tensor<3x4xf64>
    %23 = stablehlo.iota dim = 0 : tensor<3xi32>
    %c_13 = stablehlo.constant dense<0> : tensor<i64>
    %c_14 = stablehlo.constant dense<0> : tensor<i64>
    %24:4 = stablehlo.while(%iterArg = %16, %iterArg_22 = %c_14, %iterArg_23 = %c_13, %iterArg_24 = %23) : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<3xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call_0(%iterArg, %iterArg_23, %iterArg_24) : (tensor<3xi32>, tensor<i64>, tensor<3xi32>) -> (tensor<i64>, tensor<3xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<3xi32>
    }
    %25 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %26 = stablehlo.reshape %25 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %c_15 = stablehlo.constant dense<0> : tensor<i32>
    %27 = stablehlo.broadcast_in_dim %c_15, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %cst_16 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %28 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<f64>) -> tensor<4xf64>
    %29 = "stablehlo.scatter"(%26, %27, %28) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg0: tensor<f64>, %arg1: tensor<f64>):
      stablehlo.return %arg1 : tensor<f64>
    }) : (tensor<4x3xf64>, tensor<1xi32>, tensor<4xf64>) -> tensor<4x3xf64>
    %30:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%29) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xf64>) -> (tensor<4x3xf64>, tensor<3xi32>, tensor<i32>)
    %c_17 = stablehlo.constant dense<1> : tensor<i32>
    %31 = stablehlo.broadcast_in_dim %c_17, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %32 = stablehlo.subtract %30#1, %31 : tensor<3xi32>
    %c_18 = stablehlo.constant dense<0> : tensor<i32>
    %33 = stablehlo.broadcast_in_dim %c_18, dims = [] : (tensor<i32>) -> tensor<i32>
    %34 = stablehlo.compare GE, %30#2, %33, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %35 = stablehlo.broadcast_in_dim %34, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_19 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %36 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<f64>) -> tensor<4x3xf64>
    %37 = stablehlo.broadcast_in_dim %35, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<4x3xi1>
    %38 = stablehlo.select %37, %30#0, %36 : tensor<4x3xi1>, tensor<4x3xf64>
    %39 = stablehlo.iota dim = 0 : tensor<4xi32>
    %c_20 = stablehlo.constant dense<0> : tensor<i64>
    %c_21 = stablehlo.constant dense<0> : tensor<i64>
    %40:4 = stablehlo.while(%iterArg = %32, %iterArg_22 = %c_21, %iterArg_23 = %c_20, %iterArg_24 = %39) : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<4xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call_1(%iterArg, %iterArg_23, %iterArg_24) : (tensor<3xi32>, tensor<i64>, tensor<4xi32>) -> (tensor<i64>, tensor<4xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<4xi32>
    }
    return %8, %2, %22, %16, %38, %32, %cst_0, %c, %cst_1, %c_2, %cst_3, %c_4 : tensor<2x4x3xf64>, tensor<2x3xi32>, tensor<3x4xf64>, tensor<3xi32>, tensor<4x3xf64>, tensor<3xi32>, tensor<2x4x3xf64>, tensor<2x3xi32>, tensor<3x4xf64>, tensor<3xi32>, tensor<4x3xf64>, tensor<3xi32>
  }
  func.func private @closed_call(%arg0: tensor<2x3xi32>, %arg1: tensor<i64>, %arg2: tensor<2x4xi32>) -> (tensor<i64>, tensor<2x4xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<i64>) -> tensor<1xi64>
    %6 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1]>, indices_are_sorted = true, slice_sizes = array<i64: 2, 1>}> : (tensor<2x3xi32>, tensor<1xi64>) -> tensor<2x1xi32>
    %7 = stablehlo.reshape %6 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %8 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %9 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<4> : tensor<i64>
    %10 = stablehlo.add %9, %c_3 : tensor<i64>
    %11 = stablehlo.select %8, %10, %arg1 : tensor<i1>, tensor<i64>
    %12 = stablehlo.broadcast_in_dim %11, dims = [] : (tensor<i64>) -> tensor<1xi64>
    %13 = "stablehlo.gather"(%arg2, %12) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1]>, indices_are_sorted = true, slice_sizes = array<i64: 2, 1>}> : (tensor<2x4xi32>, tensor<1xi64>) -> tensor<2x1xi32>
    %14 = stablehlo.reshape %13 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %15 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %16 = stablehlo.compare LT, %7, %15, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %c_5 = stablehlo.constant dense<4> : tensor<i32>
    %17 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %18 = stablehlo.add %7, %17 : tensor<2xi32>
    %19 = stablehlo.select %16, %18, %7 : tensor<2xi1>, tensor<2xi32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0] : (tensor<2xi32>) -> tensor<2x1xi32>
    %21 = "stablehlo.gather"(%arg2, %20) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, indices_are_sorted = true, slice_sizes = array<i64: 1, 1>}> : (tensor<2x4xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
    %22 = stablehlo.reshape %21 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %23 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<4> : tensor<i64>
    %24 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %25 = stablehlo.select %23, %24, %arg1 : tensor<i1>, tensor<i64>
    %26 = stablehlo.convert %25 : (tensor<i64>) -> tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%arg2, %27, %22) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<2x4xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<2x4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %29 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %30 = stablehlo.compare LT, %7, %29, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %c_9 = stablehlo.constant dense<4> : tensor<i32>
    %31 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %32 = stablehlo.add %7, %31 : tensor<2xi32>
    %33 = stablehlo.select %30, %32, %7 : tensor<2xi1>, tensor<2xi32>
    %34 = stablehlo.broadcast_in_dim %33, dims = [0] : (tensor<2xi32>) -> tensor<2x1xi32>
    %35 = "stablehlo.scatter"(%28, %34, %14) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 1>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<2x4xi32>, tensor<2x1xi32>, tensor<2xi32>) -> tensor<2x4xi32>
    return %0, %35 : tensor<i64>, tensor<2x4xi32>
  }
  func.func private @closed_call_0(%arg0: tensor<3xi32>, %arg1: tensor<i64>, %arg2: tensor<3xi32>) -> (tensor<i64>, tensor<3xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_slice %arg0, %4, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %8 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<3> : tensor<i64>
    %9 = stablehlo.add %8, %c_3 : tensor<i64>
    %10 = stablehlo.select %7, %9, %arg1 : tensor<i1>, tensor<i64>
    %11 = stablehlo.dynamic_slice %arg2, %10, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %12 = stablehlo.reshape %11 : (tensor<1xi32>) -> tensor<i32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %6, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_5 = stablehlo.constant dense<3> : tensor<i32>
    %14 = stablehlo.add %6, %c_5 : tensor<i32>
    %15 = stablehlo.select %13, %14, %6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.dynamic_slice %arg2, %15, sizes = [1] : (tensor<3xi32>, tensor<i32>) -> tensor<1xi32>
    %17 = stablehlo.reshape %16 : (tensor<1xi32>) -> tensor<i32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %18 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<3> : tensor<i64>
    %19 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %20 = stablehlo.select %18, %19, %arg1 : tensor<i1>, tensor<i64>
    %21 = stablehlo.convert %20 : (tensor<i64>) -> tensor<i32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %23 = "stablehlo.scatter"(%arg2, %22, %17) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.compare LT, %6, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_9 = stablehlo.constant dense<3> : tensor<i32>
    %25 = stablehlo.add %6, %c_9 : tensor<i32>
    %26 = stablehlo.select %24, %25, %6 : tensor<i1>, tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%23, %27, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    return %0, %28 : tensor<i64>, tensor<3xi32>
  }
  func.func private @closed_call_1(%arg0: tensor<3xi32>, %arg1: tensor<i64>, %arg2: tensor<4xi32>) -> (tensor<i64>, tensor<4xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_slice %arg0, %4, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %8 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<4> : tensor<i64>
    %9 = stablehlo.add %8, %c_3 : tensor<i64>
    %10 = stablehlo.select %7, %9, %arg1 : tensor<i1>, tensor<i64>
    %11 = stablehlo.dynamic_slice %arg2, %10, sizes = [1] : (tensor<4xi32>, tensor<i64>) -> tensor<1xi32>
    %12 = stablehlo.reshape %11 : (tensor<1xi32>) -> tensor<i32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %6, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_5 = stablehlo.constant dense<4> : tensor<i32>
    %14 = stablehlo.add %6, %c_5 : tensor<i32>
    %15 = stablehlo.select %13, %14, %6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.dynamic_slice %arg2, %15, sizes = [1] : (tensor<4xi32>, tensor<i32>) -> tensor<1xi32>
    %17 = stablehlo.reshape %16 : (tensor<1xi32>) -> tensor<i32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %18 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<4> : tensor<i64>
    %19 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %20 = stablehlo.select %18, %19, %arg1 : tensor<i1>, tensor<i64>
    %21 = stablehlo.convert %20 : (tensor<i64>) -> tensor<i32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %23 = "stablehlo.scatter"(%arg2, %22, %17) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<4xi32>, tensor<1xi32>, tensor<i32>) -> tensor<4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.compare LT, %6, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_9 = stablehlo.constant dense<4> : tensor<i32>
    %25 = stablehlo.add %6, %c_9 : tensor<i32>
    %26 = stablehlo.select %24, %25, %6 : tensor<i1>, tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%23, %27, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<4xi32>, tensor<1xi32>, tensor<i32>) -> tensor<4xi32>
    return %0, %28 : tensor<i64>, tensor<4xi32>
  }
}

// case qr float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x3xf64> {jax.result_info = "result[0][0]"}, tensor<2x3xf64> {jax.result_info = "result[0][1]"}, tensor<4x4xf64> {jax.result_info = "result[0][2]"}, tensor<4x3xf64> {jax.result_info = "result[0][3]"}, tensor<3x4xf64> {jax.result_info = "result[0][4]"}, tensor<3xf64> {jax.result_info = "result[0][5]"}, tensor<4x3xf64> {jax.result_info = "result[0][6]"}, tensor<3xf64> {jax.result_info = "result[0][7]"}, tensor<2x4x3xf64> {jax.result_info = "result[1][0]"}, tensor<2x3xf64> {jax.result_info = "result[1][1]"}, tensor<4x4xf64> {jax.result_info = "result[1][2]"}, tensor<4x3xf64> {jax.result_info = "result[1][3]"}, tensor<3x4xf64> {jax.result_info = "result[1][4]"}, tensor<3xf64> {jax.result_info = "result[1][5]"}, tensor<4x3xf64> {jax.result_info = "result[1][6]"}, tensor<3xf64> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[[[-0.051229479498743465, 0.038954626455999015, 1.1896648178406266], [0.71055809136978154, -1.2192775440104588, 0.45760826070855726], [0.74508920937913858, 2.123805895927743, -1.6791490967541916], [-0.53635229993399103, 1.3333711880873349, -1.3550702986066929]], [[-1.1994605839247261, 0.51708219538029776, 1.0184086608787832], [-0.66868048737555419, 0.54012717229206142, 0.11695526942994706], [1.518749034018734, -0.0015184397087367929, 0.99024731196806681], [-0.90311785931426536, -0.18487884946202174, -0.096704453761818826]]]> : tensor<2x4x3xf64>
    %cst_0 = stablehlo.constant dense<[[[1.1620451713933029, -9.4230182378139682E-4, -0.22383764863485189], [-0.58565312548758175, 2.7886528132983228, -2.110272697997261], [-0.61411421464325511, -0.53915731936114208, -1.3330831742670497], [0.44206997940626558, -0.33020771076438044, -0.36494747596432436]], [[2.237869474015648, -0.36495915440396709, 0.1302694002167798], [0.19453485004469523, -0.67830573437191144, -0.96370951837206997], [-0.44183974434179263, 0.37083086650205271, -1.0464559586547035], [0.2627381846058181, -0.39798130833471362, 0.014944719670338178]]]> : tensor<2x4x3xf64>
    %cst_1 = stablehlo.constant dense<[[1.0440856179775859, 1.4288492915156292, 1.7649342956654146], [1.5359832634797981, 1.5433234187822604, 1.9995534104513346]]> : tensor<2x3xf64>
    %cst_2 = stablehlo.constant dense<[[-0.044085617977585922, 0.013954080017494506, -0.90710297316996669, 0.41836101396354658], [0.61147200544520641, -0.43702154209117872, 0.24586306272932351, 0.61209926702326845], [0.64118781930462287, 0.76180515489362088, -0.054002254328524568, -0.074932255273186921], [-0.4615589076377295, 0.47798573344465001, 0.33734152869014083, 0.66685358694742347]]> : tensor<4x4xf64>
    %cst_3 = stablehlo.constant dense<[[1.1620451713933029, -9.4230182378139682E-4, -0.22383764863485189], [0.000000e+00, 2.7886528132983228, -2.110272697997261], [0.000000e+00, 0.000000e+00, -1.3330831742670497], [0.000000e+00, 0.000000e+00, 0.000000e+00]]> : tensor<4x3xf64>
    %cst_4 = stablehlo.constant dense<[[1.1914043399701926, 0.38652068841894849, -1.6392949109132013, -1.2864326432442019], [-0.031348435754506535, 1.4323189617651846, -1.532375699102877, -1.4869017324154838], [-0.95737360371300139, -0.29068749256555426, 1.6881315157576255, 0.18969006712928649]]> : tensor<3x4xf64>
    %cst_5 = stablehlo.constant dense<[1.0429992386128333, 1.8441691484778524, 0.000000e+00]> : tensor<3xf64>
    %cst_6 = stablehlo.constant dense<[[-0.051229479498743465, 0.038954626455999015, 1.1896648178406266], [0.000000e+00, -1.2192775440104588, 0.45760826070855726], [0.000000e+00, 0.000000e+00, -1.6791490967541916], [0.000000e+00, 0.000000e+00, 0.000000e+00]]> : tensor<4x3xf64>
    %cst_7 = stablehlo.constant dense<0.000000e+00> : tensor<3xf64>
    %0:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%cst) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n]) {i=2, j=4, k=3, l=4, m=3, n=3}, custom>} : (tensor<2x4x3xf64>) -> (tensor<2x4x3xf64>, tensor<2x3xf64>)
    %1 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %2 = stablehlo.reshape %1 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %3:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%2) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xf64>) -> (tensor<4x3xf64>, tensor<3xf64>)
    %cst_8 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %4 = stablehlo.pad %3#0, %cst_8, low = [0, 0], high = [0, 1], interior = [0, 0] : (tensor<4x3xf64>, tensor<f64>) -> tensor<4x4xf64>
    %5 = stablehlo.custom_call @lapack_dorgqr_ffi(%4, %3#1) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k])->([l, m]) {i=4, j=4, k=3, l=4, m=4}, custom>} : (tensor<4x4xf64>, tensor<3xf64>) -> tensor<4x4xf64>
    %6 = stablehlo.iota dim = 0 : tensor<4x3xi64>
    %c = stablehlo.constant dense<-1> : tensor<i64>
    %7 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<4x3xi64>
    %8 = stablehlo.add %6, %7 : tensor<4x3xi64>
    %9 = stablehlo.iota dim = 1 : tensor<4x3xi64>
    %10 = stablehlo.compare GE, %8, %9, SIGNED : (tensor<4x3xi64>, tensor<4x3xi64>) -> tensor<4x3xi1>
    %cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %11 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<f64>) -> tensor<4x3xf64>
    %12 = stablehlo.select %10, %11, %3#0 : tensor<4x3xi1>, tensor<4x3xf64>
    %13 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %14 = stablehlo.reshape %13 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %15 = stablehlo.transpose %14, dims = [1, 0] : (tensor<4x3xf64>) -> tensor<3x4xf64>
    %16:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%15) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=3, j=4, k=3, l=4, m=3}, custom>} : (tensor<3x4xf64>) -> (tensor<3x4xf64>, tensor<3xf64>)
    %17 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %18 = stablehlo.reshape %17 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %19 = call @triu(%18) : (tensor<4x3xf64>) -> tensor<4x3xf64>
    %20:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%19) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xf64>) -> (tensor<4x3xf64>, tensor<3xf64>)
    return %0#0, %0#1, %5, %12, %16#0, %16#1, %20#0, %20#1, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %cst_7 : tensor<2x4x3xf64>, tensor<2x3xf64>, tensor<4x4xf64>, tensor<4x3xf64>, tensor<3x4xf64>, tensor<3xf64>, tensor<4x3xf64>, tensor<3xf64>, tensor<2x4x3xf64>, tensor<2x3xf64>, tensor<4x4xf64>, tensor<4x3xf64>, tensor<3x4xf64>, tensor<3xf64>, tensor<4x3xf64>, tensor<3xf64>
  }
  func.func private @triu(%arg0: tensor<4x3xf64>) -> tensor<4x3xf64> {
    %0 = stablehlo.iota dim = 0 : tensor<4x3xi64>
    %c = stablehlo.constant dense<-1> : tensor<i64>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<4x3xi64>
    %2 = stablehlo.add %0, %1 : tensor<4x3xi64>
    %3 = stablehlo.iota dim = 1 : tensor<4x3xi64>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x3xi64>, tensor<4x3xi64>) -> tensor<4x3xi1>
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f64>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f64>) -> tensor<4x3xf64>
    %6 = stablehlo.select %4, %5, %arg0 : tensor<4x3xi1>, tensor<4x3xf64>
    return %6 : tensor<4x3xf64>
  }
}

// case solve float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xf64> {jax.result_info = "result[0][0]"}, tensor<3x3xf64> {jax.result_info = "result[0][1]"}, tensor<3x3xf64> {jax.result_info = "result[0][2]"}, tensor<3x3xf64> {jax.result_info = "result[0][3]"}, tensor<3x3xf64> {jax.result_info = "result[0][4]"}, tensor<3x3xf64> {jax.result_info = "result[0][5]"}, tensor<3x3xf64> {jax.result_info = "result[0][6]"}, tensor<3x3xf64> {jax.result_info = "result[0][7]"}, tensor<3x3xf64> {jax.result_info = "result[1][0]"}, tensor<3x3xf64> {jax.result_info = "result[1][1]"}, tensor<3x3xf64> {jax.result_info = "result[1][2]"}, tensor<3x3xf64> {jax.result_info = "result[1][3]"}, tensor<3x3xf64> {jax.result_info = "result[1][4]"}, tensor<3x3xf64> {jax.result_info = "result[1][5]"}, tensor<3x3xf64> {jax.result_info = "result[1][6]"}, tensor<3x3xf64> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[[1.1391079474852248, 0.57961303952045684, -0.75175313129356935], [0.68196776367993539, 0.77063127642761453, -0.11164572231944679], [-0.25766231503180886, -0.19380324542255564, -1.6949924059888835]]> : tensor<3x3xf64>
    %cst_0 = stablehlo.constant dense<[[2.1986509620158312, 1.3074328573654557, 0.86837976975249242], [1.3074328573654557, 1.0714173622192977, -0.13582958367003009], [0.86837976975249242, -0.13582958367003009, 2.9769488228838505]]> : tensor<3x3xf64>
    %cst_1 = stablehlo.constant dense<[[1.9301515425906108, 0.24485361651051163, -1.3844982941235269], [1.1477690593344001, 0.52704251889924514, -0.46363124732914029], [0.76233316751901248, -0.74962935672809372, -2.0450488423451829]]> : tensor<3x3xf64>
    %cst_2 = stablehlo.constant dense<[[2.0374590425622006, 0.59310477978220433, 2.9923966895320309], [1.4043837440070677, 1.0562525702381076, 0.1965340179688643], [0.86837976975249242, -0.13582958367003009, 2.9769488228838505]]> : tensor<3x3xf64>
    %cst_3 = stablehlo.constant dense<[[0.87568734909361423, 1.567732158715617, -0.5123207435527517], [0.32147051365456536, 1.4104643489889006, 0.080135806620788424], [0.73501634407404115, -0.61794802111105007, -1.7563198586409328]]> : tensor<3x3xf64>
    %cst_4 = stablehlo.constant dense<[[1.9301515425906108, 1.1477690593344001, 0.76233316751901248], [-0.011507804016923615, 0.37459660986275722, -0.85088193168293235], [-0.80441471595677572, -0.13717187591763588, -1.774916313011786]]> : tensor<3x3xf64>
    %cst_5 = stablehlo.constant dense<[[0.76654406149707743, 1.6223510206955729, -0.5123207435527517], [0.48731421875183401, 1.4019210162885283, 0.080135806620788424], [-0.17759214094781456, -0.43070556966054119, -1.7563198586409328]]> : tensor<3x3xf64>
    %cst_6 = stablehlo.constant dense<[[1.9301515425906108, 1.1477690593344001, 0.76233316751901248], [0.24485361651051163, 0.52704251889924514, -0.74962935672809372], [-1.3844982941235269, -0.46363124732914029, -2.0450488423451829]]> : tensor<3x3xf64>
    %cst_7 = stablehlo.constant dense<[[1.9301515425906108, -0.011507804016923615, -0.80441471595677572], [1.1477690593344001, 0.37459660986275722, -0.13717187591763588], [0.76233316751901248, -0.85088193168293235, -1.774916313011786]]> : tensor<3x3xf64>
    %cst_8 = stablehlo.constant dense<[[0.87568734909361423, 0.32147051365456536, 0.73501634407404115], [1.567732158715617, 1.4104643489889006, -0.61794802111105007], [-0.5123207435527517, 0.080135806620788424, -1.7563198586409328]]> : tensor<3x3xf64>
    %0 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %1 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 85 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %2 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %3 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %4 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 84 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %5 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %6 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 84 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    %7 = stablehlo.custom_call @lapack_dtrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
    return %0, %1, %2, %3, %4, %5, %6, %7, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %cst_7, %cst_8 : tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<3x3xf64>
  }
}

// case eigh float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xf64> {jax.result_info = "result[0][0]"}, tensor<3xf64> {jax.result_info = "result[0][1]"}, tensor<3x3xf64> {jax.result_info = "result[0][2]"}, tensor<3xf64> {jax.result_info = "result[0][3]"}, tensor<3x3xf64> {jax.result_info = "result[1][0]"}, tensor<3xf64> {jax.result_info = "result[1][1]"}, tensor<3x3xf64> {jax.result_info = "result[1][2]"}, tensor<3xf64> {jax.result_info = "result[1][3]"}) {
    %cst = stablehlo.constant dense<[[1.1391079474852248, 0.57961303952045684, -0.75175313129356935], [0.68196776367993539, 0.77063127642761453, -0.11164572231944679], [-0.25766231503180886, -0.19380324542255564, -1.6949924059888835]]> : tensor<3x3xf64>
    %cst_0 = stablehlo.constant dense<[[0.076086208367733055, 0.60769516266411594, 0.79051722193185403], [0.056500303434736859, 0.79416919182790957, 0.60506446802236546], [0.99549917358479234, 0.0013725982803262649, 0.09476028369499681]]> : tensor<3x3xf64>
    %cst_1 = stablehlo.constant dense<[1.7256850389651692, 0.24845724934396088, 1.6919746075451643]> : tensor<3xf64>
    %cst_2 = stablehlo.constant dense<[[0.2436615527524551, 0.51700056401222783, 0.82057264426819676], [0.012422393817528826, 0.84433994494127784, 0.53566383255583183], [0.96978076483404473, 0.14071415773687565, 0.1993107974252698]]> : tensor<3x3xf64>
    %cst_3 = stablehlo.constant dense<[1.8824434616487935, 0.39712010475853354, 1.7000701748142164]> : tensor<3xf64>
    %0:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=3, k=3, l=3, m=3}, custom>} : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %2 = stablehlo.compare EQ, %0#2, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_4 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %6 = stablehlo.select %5, %0#0, %4 : tensor<3x3xi1>, tensor<3x3xf64>
    %7 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_5 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %10 = stablehlo.select %9, %0#1, %8 : tensor<3xi1>, tensor<3xf64>
    %11 = stablehlo.abs %6 : tensor<3x3xf64>
    %12 = stablehlo.abs %10 : tensor<3xf64>
    %13:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 86 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=3, k=3, l=3, m=3}, custom>} : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3xf64>, tensor<i32>)
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %14 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<i32>
    %15 = stablehlo.compare EQ, %13#2, %14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %16 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_7 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %17 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %18 = stablehlo.broadcast_in_dim %16, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %19 = stablehlo.select %18, %13#0, %17 : tensor<3x3xi1>, tensor<3x3xf64>
    %20 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_8 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %21 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %22 = stablehlo.broadcast_in_dim %20, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %23 = stablehlo.select %22, %13#1, %21 : tensor<3xi1>, tensor<3xf64>
    %24 = stablehlo.abs %19 : tensor<3x3xf64>
    %25 = stablehlo.abs %23 : tensor<3xf64>
    return %11, %12, %24, %25, %cst_0, %cst_1, %cst_2, %cst_3 : tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>
  }
}

// case svd float
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x4xf64> {jax.result_info = "result[0][0]"}, tensor<2x3xf64> {jax.result_info = "result[0][1]"}, tensor<2x3x3xf64> {jax.result_info = "result[0][2]"}, tensor<3x3xf64> {jax.result_info = "result[0][3]"}, tensor<3xf64> {jax.result_info = "result[0][4]"}, tensor<3x4xf64> {jax.result_info = "result[0][5]"}, tensor<2x4x4xf64> {jax.result_info = "result[1][0]"}, tensor<2x3xf64> {jax.result_info = "result[1][1]"}, tensor<2x3x3xf64> {jax.result_info = "result[1][2]"}, tensor<3x3xf64> {jax.result_info = "result[1][3]"}, tensor<3xf64> {jax.result_info = "result[1][4]"}, tensor<3x4xf64> {jax.result_info = "result[1][5]"}) {
    %cst = stablehlo.constant dense<[[[-0.051229479498743465, 0.038954626455999015, 1.1896648178406266], [0.71055809136978154, -1.2192775440104588, 0.45760826070855726], [0.74508920937913858, 2.123805895927743, -1.6791490967541916], [-0.53635229993399103, 1.3333711880873349, -1.3550702986066929]], [[-1.1994605839247261, 0.51708219538029776, 1.0184086608787832], [-0.66868048737555419, 0.54012717229206142, 0.11695526942994706], [1.518749034018734, -0.0015184397087367929, 0.99024731196806681], [-0.90311785931426536, -0.18487884946202174, -0.096704453761818826]]]> : tensor<2x4x3xf64>
    %cst_0 = stablehlo.constant dense<[[[0.21054704660032808, 0.39429287546934655, 0.79068143491382592, 0.41836101396354641], [0.33514965920362383, 0.71396869794782969, 0.057077943165051187, 0.61209926702326845], [0.75386800756035566, 0.45549703082288651, 0.46753677845511538, 0.074932255273187004], [0.52443080981246026, 0.35679725561770981, 0.39111933943295712, 0.66685358694742347]], [[0.53100654576198369, 0.75266680291214938, 0.1660807471418356, 0.35205385607991851], [0.32638921093236406, 0.19486584097998133, 0.7341860498385766, 0.56255509172750406], [0.68350978571685983, 0.62035774333227556, 0.13638945530851376, 0.3596784113588497], [0.37989012118528137, 0.10332597979624988, 0.644038776885277, 0.65591256398478415]]]> : tensor<2x4x4xf64>
    %cst_1 = stablehlo.constant dense<[[3.6004181693319275, 1.2061931865016533, 0.99472925289362501], [2.2726633867009447, 1.5036851457699545, 0.46482467164903624]]> : tensor<2x3xf64>
    %cst_2 = stablehlo.constant dense<[[[0.014737777023392819, 0.75012645641002684, 0.66113016670104008], [0.87736410482662719, 0.32684767051771441, 0.35128738639312823], [0.47959881723184006, 0.57487468170974432, 0.66295103502365826]], [[0.98401589561995794, 0.16793949078341586, 0.059237189354820363], [0.0015868432847670575, 0.34089832727263447, 0.94009883118271653], [0.17807357775830035, 0.92497819320140029, 0.33571586647972373]]]> : tensor<2x3x3xf64>
    %cst_3 = stablehlo.constant dense<[[0.014737777023392823, 0.87736410482662652, 0.4795988172318415], [0.75012645641002684, 0.32684767051771524, 0.57487468170974376], [0.66113016670104019, 0.3512873863931294, 0.66295103502365804]]> : tensor<3x3xf64>
    %cst_4 = stablehlo.constant dense<[3.6004181693319288, 1.2061931865016535, 0.99472925289362557]> : tensor<3xf64>
    %cst_5 = stablehlo.constant dense<[[0.21054704660032836, 0.33514965920362405, 0.75386800756035599, 0.52443080981246049], [0.3942928754693481, 0.71396869794783002, 0.45549703082288584, 0.35679725561770914], [0.79068143491382537, 0.057077943165049938, 0.46753677845511615, 0.39111933943295796]]> : tensor<3x4xf64>
    %0:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 65 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>, dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 2, 0]> : tensor<3xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n], [i, o, p], [i, q, r], [i]) {i=2, j=4, k=3, l=4, m=3, n=3, o=4, p=4, q=3, r=3}, custom>} : (tensor<2x4x3xf64>) -> (tensor<2x4x3xf64>, tensor<2x3xf64>, tensor<2x4x4xf64>, tensor<2x3x3xf64>, tensor<2xi32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %2 = stablehlo.compare EQ, %0#4, %1, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1xi1>
    %cst_6 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f64>) -> tensor<2x3xf64>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<2x1xi1>) -> tensor<2x3xi1>
    %6 = stablehlo.select %5, %0#1, %4 : tensor<2x3xi1>, tensor<2x3xf64>
    %7 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_7 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<f64>) -> tensor<2x4x4xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x4x4xi1>
    %10 = stablehlo.select %9, %0#2, %8 : tensor<2x4x4xi1>, tensor<2x4x4xf64>
    %11 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_8 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %12 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<2x3x3xf64>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x3x3xi1>
    %14 = stablehlo.select %13, %0#3, %12 : tensor<2x3x3xi1>, tensor<2x3x3xf64>
    %15 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xf64>) -> tensor<1x4x3xf64>
    %16 = stablehlo.reshape %15 : (tensor<1x4x3xf64>) -> tensor<4x3xf64>
    %17 = stablehlo.transpose %16, dims = [1, 0] : (tensor<4x3xf64>) -> tensor<3x4xf64>
    %18:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%17) {backend_config = "", mhlo.backend_config = {mode = 83 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], [n, o], [p, q], []) {i=3, j=4, k=3, l=4, m=3, n=3, o=3, p=3, q=4}, custom>} : (tensor<3x4xf64>) -> (tensor<3x4xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3x4xf64>, tensor<i32>)
    %c_9 = stablehlo.constant dense<0> : tensor<i32>
    %19 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<i32>
    %20 = stablehlo.compare EQ, %18#4, %19, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %21 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_10 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %22 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %23 = stablehlo.broadcast_in_dim %21, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %24 = stablehlo.select %23, %18#1, %22 : tensor<3xi1>, tensor<3xf64>
    %25 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_11 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %26 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<f64>) -> tensor<3x3xf64>
    %27 = stablehlo.broadcast_in_dim %25, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %28 = stablehlo.select %27, %18#2, %26 : tensor<3x3xi1>, tensor<3x3xf64>
    %29 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_12 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %30 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<f64>) -> tensor<3x4xf64>
    %31 = stablehlo.broadcast_in_dim %29, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x4xi1>
    %32 = stablehlo.select %31, %18#3, %30 : tensor<3x4xi1>, tensor<3x4xf64>
    %33 = stablehlo.abs %10 : tensor<2x4x4xf64>
    %34 = stablehlo.abs %6 : tensor<2x3xf64>
    %35 = stablehlo.abs %14 : tensor<2x3x3xf64>
    %36 = stablehlo.abs %28 : tensor<3x3xf64>
    %37 = stablehlo.abs %24 : tensor<3xf64>
    %38 = stablehlo.abs %32 : tensor<3x4xf64>
    return %33, %34, %35, %36, %37, %38, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5 : tensor<2x4x4xf64>, tensor<2x3xf64>, tensor<2x3x3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x4xf64>, tensor<2x4x4xf64>, tensor<2x3xf64>, tensor<2x3x3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x4xf64>
  }
}

// case cholesky complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][1]"}) {
    %cst = stablehlo.constant dense<[[(1.9447961539794858,0.000000e+00), (-2.089018924660492,-1.9157314831218535), (-1.3761140607415825,-2.0058538440271785)], [(-2.089018924660492,1.9157314831218535), (8.7382246893890478,0.000000e+00), (3.3972412306309945,-2.1398546477272582)], [(-1.3761140607415825,2.0058538440271785), (3.3972412306309945,2.1398546477272582), (5.8861111120744765,0.000000e+00)]]> : tensor<3x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[(1.3945594838440869,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(-1.4979776401520972,1.373718012975081), (2.1464357665257996,0.000000e+00), (0.000000e+00,0.000000e+00)], [(-0.98677329772147137,1.4383422631052394), (-0.026462371617047835,1.3692051673639212), (0.98394006814236656,0.000000e+00)]]> : tensor<3x3xcomplex<f64>>
    %cst_1 = stablehlo.constant dense<[[(0x7FF8000000000000,0x7FF8000000000000), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)], [(0x7FF8000000000000,0x7FF8000000000000), (0x7FF8000000000000,0x7FF8000000000000), (0.000000e+00,0.000000e+00)], [(0x7FF8000000000000,0x7FF8000000000000), (0x7FF8000000000000,0x7FF8000000000000), (0x7FF8000000000000,0x7FF8000000000000)]]> : tensor<3x3xcomplex<f64>>
    %0 = stablehlo.transpose %cst, dims = [1, 0] : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %1 = stablehlo.real %0 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %2 = stablehlo.imag %0 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %3 = stablehlo.negate %2 : tensor<3x3xf64>
    %4 = stablehlo.complex %1, %3 : tensor<3x3xcomplex<f64>>
    %5 = stablehlo.add %cst, %4 : tensor<3x3xcomplex<f64>>
    %cst_2 = stablehlo.constant dense<(2.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %6 = stablehlo.broadcast_in_dim %cst_2, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %7 = stablehlo.divide %5, %6 : tensor<3x3xcomplex<f64>>
    %8:2 = stablehlo.custom_call @lapack_zpotrf_ffi(%7) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], []) {i=3, j=3, k=3, l=3}, custom>} : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %9 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %10 = stablehlo.compare EQ, %8#1, %9, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %11 = stablehlo.broadcast_in_dim %10, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_3 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %12 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %14 = stablehlo.select %13, %8#0, %12 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %15 = stablehlo.iota dim = 0 : tensor<3x3xi64>
    %c_4 = stablehlo.constant dense<0> : tensor<i64>
    %16 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i64>) -> tensor<3x3xi64>
    %17 = stablehlo.add %15, %16 : tensor<3x3xi64>
    %18 = stablehlo.iota dim = 1 : tensor<3x3xi64>
    %19 = stablehlo.compare GE, %17, %18, SIGNED : (tensor<3x3xi64>, tensor<3x3xi64>) -> tensor<3x3xi1>
    %cst_5 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %20 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %21 = stablehlo.select %19, %14, %20 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %22 = stablehlo.negate %cst : tensor<3x3xcomplex<f64>>
    %23 = stablehlo.transpose %22, dims = [1, 0] : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %24 = stablehlo.real %23 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %25 = stablehlo.imag %23 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %26 = stablehlo.negate %25 : tensor<3x3xf64>
    %27 = stablehlo.complex %24, %26 : tensor<3x3xcomplex<f64>>
    %28 = stablehlo.add %22, %27 : tensor<3x3xcomplex<f64>>
    %cst_6 = stablehlo.constant dense<(2.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %29 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %30 = stablehlo.divide %28, %29 : tensor<3x3xcomplex<f64>>
    %31:2 = stablehlo.custom_call @lapack_zpotrf_ffi(%30) {backend_config = "", mhlo.backend_config = {uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], []) {i=3, j=3, k=3, l=3}, custom>} : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<i32>)
    %c_7 = stablehlo.constant dense<0> : tensor<i32>
    %32 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<i32>
    %33 = stablehlo.compare EQ, %31#1, %32, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %34 = stablehlo.broadcast_in_dim %33, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_8 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %35 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %36 = stablehlo.broadcast_in_dim %34, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %37 = stablehlo.select %36, %31#0, %35 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %38 = stablehlo.iota dim = 0 : tensor<3x3xi64>
    %c_9 = stablehlo.constant dense<0> : tensor<i64>
    %39 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i64>) -> tensor<3x3xi64>
    %40 = stablehlo.add %38, %39 : tensor<3x3xi64>
    %41 = stablehlo.iota dim = 1 : tensor<3x3xi64>
    %42 = stablehlo.compare GE, %40, %41, SIGNED : (tensor<3x3xi64>, tensor<3x3xi64>) -> tensor<3x3xi1>
    %cst_10 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %43 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %44 = stablehlo.select %42, %37, %43 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    return %21, %44, %cst_0, %cst_1 : tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>
  }
}

// case lu complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x3xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<2x3xi32> {jax.result_info = "result[0][1]"}, tensor<3x4xcomplex<f64>> {jax.result_info = "result[0][2]"}, tensor<3xi32> {jax.result_info = "result[0][3]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[0][4]"}, tensor<3xi32> {jax.result_info = "result[0][5]"}, tensor<2x4x3xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<2x3xi32> {jax.result_info = "result[1][1]"}, tensor<3x4xcomplex<f64>> {jax.result_info = "result[1][2]"}, tensor<3xi32> {jax.result_info = "result[1][3]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[1][4]"}, tensor<3xi32> {jax.result_info = "result[1][5]"}) {
    %cst = stablehlo.constant dense<[[[(0.18874300812461753,-0.13938883055974702), (0.23457792922728007,0.057416662042365708), (-0.86552852375898937,-0.20274935984995607)], [(0.74244624987506735,0.61500526381096832), (-1.3729669358236254,0.31034757044308231), (-0.55181282139295706,-0.34946714643382215)], [(-0.47521906899155208,1.0062557458155574), (1.9875098319889204,-0.61147561476382595), (-1.5991840632578807,0.28693364306745228)], [(0.56263025520626198,0.42215537125231489), (0.94212327758896308,1.4788070598365304), (0.37772556403986696,-0.50544136334896805)]], [[(1.1818079443533893,1.7430824463104067), (-1.0027376871264224,0.17616495162242465), (-2.2802586023121889,-0.19397691065257311)], [(0.76681788897026382,-0.67247275093861081), (-1.19582816467109,0.58629341905453247), (-0.32639987654593494,0.048935244442381544)], [(-1.1788459974247776,-1.1036092659277856), (1.0523418569495309,-1.1278871762586364), (0.86515023486742126,-0.55551920780053388)], [(-0.72006366190699422,-0.67600600387116794), (0.90349184460966014,1.0903023917272097), (0.12127725931971635,1.3755382979701785)]]]> : tensor<2x4x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[[(-0.47521906899155208,1.0062557458155574), (1.9875098319889204,-0.61147561476382595), (-1.5991840632578807,0.28693364306745228)], [(0.12712023785853779,-0.61916686576175994), (1.0680759948834124,2.7871382187732658), (0.40335441808111372,-1.5320782205288572)], [(0.21481867497458862,-0.83928184669793626), (0.50577887698731672,0.65548635018684642), (-1.6573609232969959,-1.2427725187681038)], [(-0.1856896789177363,-0.099874939552804132), (0.12423236035632539,-0.19088378049207924), (0.37855967436799581,-0.25860626272296494)]], [[(1.1818079443533893,1.7430824463104067), (-1.0027376871264224,0.17616495162242465), (-2.2802586023121889,-0.19397691065257311)], [(-0.45756667688252212,0.10286818530895714), (0.46279426221479592,1.2740594094398487), (-0.94204714456372429,1.5213469920259366)], [(-0.74787975053173128,0.16923798839794757), (-0.48937184472249329,-0.43852502118730718), (-2.0011973327942698,0.016708907455633693)], [(-0.05996473258947313,-0.48057662911967358), (-0.25794966734195096,0.95854258092062317), (-0.42140983916116498,-0.12189154165664465)]]]> : tensor<2x4x3xcomplex<f64>>
    %c = stablehlo.constant dense<[[2, 3, 3], [0, 3, 2]]> : tensor<2x3xi32>
    %cst_1 = stablehlo.constant dense<[[(-0.86552852375898937,-0.20274935984995607), (-0.55181282139295706,-0.34946714643382215), (-1.5991840632578807,0.28693364306745228), (0.37772556403986696,-0.50544136334896805)], [(-0.27165569717538723,-0.0027019829806482695), (-1.5219257782474866,0.21392184028680195), (1.5523070805526886,-0.53784942403511016), (1.0461002729906641,1.3425216419400798)], [(-0.17096107074542841,0.20109224992001656), (-0.31197788530737791,-0.48160308596170148), (0.052398265833566882,1.9566925044141266), (0.20536386638233928,1.182429073579599)]]> : tensor<3x4xcomplex<f64>>
    %c_2 = stablehlo.constant dense<[2, 1, 2]> : tensor<3xi32>
    %cst_3 = stablehlo.constant dense<[[(0.000000e+00,0.000000e+00), (0.23457792922728007,0.057416662042365708), (-0.86552852375898937,-0.20274935984995607)], [(0.000000e+00,0.000000e+00), (1.9875098319889204,-0.61147561476382595), (-1.5991840632578807,0.28693364306745228)], [(0.000000e+00,0.000000e+00), (-0.67495126557279161,-0.051505994064050209), (-1.6459629312893114,-0.23816848577951766)], [(0.000000e+00,0.000000e+00), (0.22391372141167079,0.81293929432988821), (-0.63956717085129566,-0.35117745673247636)]]> : tensor<4x3xcomplex<f64>>
    %c_4 = stablehlo.constant dense<[0, 2, 2]> : tensor<3xi32>
    %0:3 = stablehlo.custom_call @lapack_zgetrf_ffi(%cst) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n], [i]) {i=2, j=4, k=3, l=4, m=3, n=3}, custom>} : (tensor<2x4x3xcomplex<f64>>) -> (tensor<2x4x3xcomplex<f64>>, tensor<2x3xi32>, tensor<2xi32>)
    %c_5 = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<2x3xi32>
    %2 = stablehlo.subtract %0#1, %1 : tensor<2x3xi32>
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %3 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %4 = stablehlo.compare GE, %0#2, %3, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_7 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %6 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<complex<f64>>) -> tensor<2x4x3xcomplex<f64>>
    %7 = stablehlo.broadcast_in_dim %5, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x4x3xi1>
    %8 = stablehlo.select %7, %0#0, %6 : tensor<2x4x3xi1>, tensor<2x4x3xcomplex<f64>>
    %9 = stablehlo.iota dim = 1 : tensor<2x4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i64>
    %c_9 = stablehlo.constant dense<0> : tensor<i64>
    %10:4 = stablehlo.while(%iterArg = %2, %iterArg_22 = %c_9, %iterArg_23 = %c_8, %iterArg_24 = %9) : tensor<2x3xi32>, tensor<i64>, tensor<i64>, tensor<2x4xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call(%iterArg, %iterArg_23, %iterArg_24) : (tensor<2x3xi32>, tensor<i64>, tensor<2x4xi32>) -> (tensor<i64>, tensor<2x4xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<2x3xi32>, tensor<i64>, tensor<i64>, tensor<2x4xi32>
    }
    %11 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %12 = stablehlo.reshape %11 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %13 = stablehlo.transpose %12, dims = [1, 0] : (tensor<4x3xcomplex<f64>>) -> tensor<3x4xcomplex<f64>>
    %14:3 = stablehlo.custom_call @lapack_zgetrf_ffi(%13) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=4, k=3, l=4, m=3}, custom>} : (tensor<3x4xcomplex<f64>>) -> (tensor<3x4xcomplex<f64>>, tensor<3xi32>, tensor<i32>)
    %c_10 = stablehlo.constant dense<1> : tensor<i32>
    %15 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %16 = stablehlo.subtract %14#1, %15 : tensor<3xi32>
    %c_11 = stablehlo.constant dense<0> : tensor<i32>
    %17 = stablehlo.broadcast_in_dim %c_11, dims = [] : (tensor<i32>) -> tensor<i32>
    %18 = stablehlo.compare GE, %14#2, %17, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %19 = stablehlo.broadcast_in_dim %18, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_12 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %20 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<complex<f64>>) -> tensor<3x4xcomplex<f64>>
    %21 = stablehlo.broadcast_in_dim %19, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x4xi1>
    %22 = stablehlo.select %21, %14#0, %20 : tensor<3x4xi1>, tensor<3x4xcomplex<f64>>
    %23 = stablehlo.iota dim = 0 : tensor<3xi32>
    %c_13 = stablehlo.constant dense<0> : tensor<i64>
    %c_14 = stablehlo.constant dense<0> : tensor<i64>
    %24:4 = stablehlo.while(%iterArg = %16, %iterArg_22 = %c_14, %iterArg_23 = %c_13, %iterArg_24 = %23) : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<3xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call_0(%iterArg, %iterArg_23, %iterArg_24) : (tensor<3xi32>, tensor<i64>, tensor<3xi32>) -> (tensor<i64>, tensor<3xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<3xi32>
    }
    %25 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %26 = stablehlo.reshape %25 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %c_15 = stablehlo.constant dense<0> : tensor<i32>
    %27 = stablehlo.broadcast_in_dim %c_15, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %cst_16 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %28 = stablehlo.broadcast_in_dim %cst_16, dims = [] : (tensor<complex<f64>>) -> tensor<4xcomplex<f64>>
    %29 = "stablehlo.scatter"(%26, %27, %28) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg0: tensor<complex<f64>>, %arg1: tensor<complex<f64>>):
      stablehlo.return %arg1 : tensor<complex<f64>>
    }) : (tensor<4x3xcomplex<f64>>, tensor<1xi32>, tensor<4xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %30:3 = stablehlo.custom_call @lapack_zgetrf_ffi(%29) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xcomplex<f64>>) -> (tensor<4x3xcomplex<f64>>, tensor<3xi32>, tensor<i32>)
    %c_17 = stablehlo.constant dense<1> : tensor<i32>
    %31 = stablehlo.broadcast_in_dim %c_17, dims = [] : (tensor<i32>) -> tensor<3xi32>
    %32 = stablehlo.subtract %30#1, %31 : tensor<3xi32>
    %c_18 = stablehlo.constant dense<0> : tensor<i32>
    %33 = stablehlo.broadcast_in_dim %c_18, dims = [] : (tensor<i32>) -> tensor<i32>
    %34 = stablehlo.compare GE, %30#2, %33, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %35 = stablehlo.broadcast_in_dim %34, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_19 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %36 = stablehlo.broadcast_in_dim %cst_19, dims = [] : (tensor<complex<f64>>) -> tensor<4x3xcomplex<f64>>
    %37 = stablehlo.broadcast_in_dim %35, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<4x3xi1>
    %38 = stablehlo.select %37, %30#0, %36 : tensor<4x3xi1>, tensor<4x3xcomplex<f64>>
    %39 = stablehlo.iota dim = 0 : tensor<4xi32>
    %c_20 = stablehlo.constant dense<0> : tensor<i64>
    %c_21 = stablehlo.constant dense<0> : tensor<i64>
    %40:4 = stablehlo.while(%iterArg = %32, %iterArg_22 = %c_21, %iterArg_23 = %c_20, %iterArg_24 = %39) : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<4xi32>
    cond {
      %c_25 = stablehlo.constant dense<3> : tensor<i64>
      %41 = stablehlo.compare LT, %iterArg_22, %c_25, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
      stablehlo.return %41 : tensor<i1>
    } do {
      %41:2 = func.call @closed_call_1(%iterArg, %iterArg_23, %iterArg_24) : (tensor<3xi32>, tensor<i64>, tensor<4xi32>) -> (tensor<i64>, tensor<4xi32>)
      %c_25 = stablehlo.constant dense<1> : tensor<i64>
      %42 = stablehlo.add %iterArg_22, %c_25 : tensor<i64>
      stablehlo.return %iterArg, %42, %41#0, %41#1 : tensor<3xi32>, tensor<i64>, tensor<i64>, tensor<4xi32>
    }
    return %8, %2, %22, %16, %38, %32, %cst_0, %c, %cst_1, %c_2, %cst_3, %c_4 : tensor<2x4x3xcomplex<f64>>, tensor<2x3xi32>, tensor<3x4xcomplex<f64>>, tensor<3xi32>, tensor<4x3xcomplex<f64>>, tensor<3xi32>, tensor<2x4x3xcomplex<f64>>, tensor<2x3xi32>, tensor<3x4xcomplex<f64>>, tensor<3xi32>, tensor<4x3xcomplex<f64>>, tensor<3xi32>
  }
  func.func private @closed_call(%arg0: tensor<2x3xi32>, %arg1: tensor<i64>, %arg2: tensor<2x4xi32>) -> (tensor<i64>, tensor<2x4xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.broadcast_in_dim %4, dims = [] : (tensor<i64>) -> tensor<1xi64>
    %6 = "stablehlo.gather"(%arg0, %5) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1]>, indices_are_sorted = true, slice_sizes = array<i64: 2, 1>}> : (tensor<2x3xi32>, tensor<1xi64>) -> tensor<2x1xi32>
    %7 = stablehlo.reshape %6 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %8 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %9 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<4> : tensor<i64>
    %10 = stablehlo.add %9, %c_3 : tensor<i64>
    %11 = stablehlo.select %8, %10, %arg1 : tensor<i1>, tensor<i64>
    %12 = stablehlo.broadcast_in_dim %11, dims = [] : (tensor<i64>) -> tensor<1xi64>
    %13 = "stablehlo.gather"(%arg2, %12) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1]>, indices_are_sorted = true, slice_sizes = array<i64: 2, 1>}> : (tensor<2x4xi32>, tensor<1xi64>) -> tensor<2x1xi32>
    %14 = stablehlo.reshape %13 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %15 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %16 = stablehlo.compare LT, %7, %15, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %c_5 = stablehlo.constant dense<4> : tensor<i32>
    %17 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %18 = stablehlo.add %7, %17 : tensor<2xi32>
    %19 = stablehlo.select %16, %18, %7 : tensor<2xi1>, tensor<2xi32>
    %20 = stablehlo.broadcast_in_dim %19, dims = [0] : (tensor<2xi32>) -> tensor<2x1xi32>
    %21 = "stablehlo.gather"(%arg2, %20) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, indices_are_sorted = true, slice_sizes = array<i64: 1, 1>}> : (tensor<2x4xi32>, tensor<2x1xi32>) -> tensor<2x1xi32>
    %22 = stablehlo.reshape %21 : (tensor<2x1xi32>) -> tensor<2xi32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %23 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<4> : tensor<i64>
    %24 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %25 = stablehlo.select %23, %24, %arg1 : tensor<i1>, tensor<i64>
    %26 = stablehlo.convert %25 : (tensor<i64>) -> tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%arg2, %27, %22) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<2x4xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<2x4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %29 = stablehlo.broadcast_in_dim %c_8, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %30 = stablehlo.compare LT, %7, %29, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %c_9 = stablehlo.constant dense<4> : tensor<i32>
    %31 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %32 = stablehlo.add %7, %31 : tensor<2xi32>
    %33 = stablehlo.select %30, %32, %7 : tensor<2xi1>, tensor<2xi32>
    %34 = stablehlo.broadcast_in_dim %33, dims = [0] : (tensor<2xi32>) -> tensor<2x1xi32>
    %35 = "stablehlo.scatter"(%28, %34, %14) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 1>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<2x4xi32>, tensor<2x1xi32>, tensor<2xi32>) -> tensor<2x4xi32>
    return %0, %35 : tensor<i64>, tensor<2x4xi32>
  }
  func.func private @closed_call_0(%arg0: tensor<3xi32>, %arg1: tensor<i64>, %arg2: tensor<3xi32>) -> (tensor<i64>, tensor<3xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_slice %arg0, %4, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %8 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<3> : tensor<i64>
    %9 = stablehlo.add %8, %c_3 : tensor<i64>
    %10 = stablehlo.select %7, %9, %arg1 : tensor<i1>, tensor<i64>
    %11 = stablehlo.dynamic_slice %arg2, %10, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %12 = stablehlo.reshape %11 : (tensor<1xi32>) -> tensor<i32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %6, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_5 = stablehlo.constant dense<3> : tensor<i32>
    %14 = stablehlo.add %6, %c_5 : tensor<i32>
    %15 = stablehlo.select %13, %14, %6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.dynamic_slice %arg2, %15, sizes = [1] : (tensor<3xi32>, tensor<i32>) -> tensor<1xi32>
    %17 = stablehlo.reshape %16 : (tensor<1xi32>) -> tensor<i32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %18 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<3> : tensor<i64>
    %19 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %20 = stablehlo.select %18, %19, %arg1 : tensor<i1>, tensor<i64>
    %21 = stablehlo.convert %20 : (tensor<i64>) -> tensor<i32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %23 = "stablehlo.scatter"(%arg2, %22, %17) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.compare LT, %6, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_9 = stablehlo.constant dense<3> : tensor<i32>
    %25 = stablehlo.add %6, %c_9 : tensor<i32>
    %26 = stablehlo.select %24, %25, %6 : tensor<i1>, tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%23, %27, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<3xi32>, tensor<1xi32>, tensor<i32>) -> tensor<3xi32>
    return %0, %28 : tensor<i64>, tensor<3xi32>
  }
  func.func private @closed_call_1(%arg0: tensor<3xi32>, %arg1: tensor<i64>, %arg2: tensor<4xi32>) -> (tensor<i64>, tensor<4xi32>) {
    %c = stablehlo.constant dense<1> : tensor<i64>
    %0 = stablehlo.add %arg1, %c : tensor<i64>
    %c_0 = stablehlo.constant dense<0> : tensor<i64>
    %1 = stablehlo.compare LT, %arg1, %c_0, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %2 = stablehlo.convert %arg1 : tensor<i64>
    %c_1 = stablehlo.constant dense<3> : tensor<i64>
    %3 = stablehlo.add %2, %c_1 : tensor<i64>
    %4 = stablehlo.select %1, %3, %arg1 : tensor<i1>, tensor<i64>
    %5 = stablehlo.dynamic_slice %arg0, %4, sizes = [1] : (tensor<3xi32>, tensor<i64>) -> tensor<1xi32>
    %6 = stablehlo.reshape %5 : (tensor<1xi32>) -> tensor<i32>
    %c_2 = stablehlo.constant dense<0> : tensor<i64>
    %7 = stablehlo.compare LT, %arg1, %c_2, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %8 = stablehlo.convert %arg1 : tensor<i64>
    %c_3 = stablehlo.constant dense<4> : tensor<i64>
    %9 = stablehlo.add %8, %c_3 : tensor<i64>
    %10 = stablehlo.select %7, %9, %arg1 : tensor<i1>, tensor<i64>
    %11 = stablehlo.dynamic_slice %arg2, %10, sizes = [1] : (tensor<4xi32>, tensor<i64>) -> tensor<1xi32>
    %12 = stablehlo.reshape %11 : (tensor<1xi32>) -> tensor<i32>
    %c_4 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %6, %c_4, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_5 = stablehlo.constant dense<4> : tensor<i32>
    %14 = stablehlo.add %6, %c_5 : tensor<i32>
    %15 = stablehlo.select %13, %14, %6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.dynamic_slice %arg2, %15, sizes = [1] : (tensor<4xi32>, tensor<i32>) -> tensor<1xi32>
    %17 = stablehlo.reshape %16 : (tensor<1xi32>) -> tensor<i32>
    %c_6 = stablehlo.constant dense<0> : tensor<i64>
    %18 = stablehlo.compare LT, %arg1, %c_6, SIGNED : (tensor<i64>, tensor<i64>) -> tensor<i1>
    %c_7 = stablehlo.constant dense<4> : tensor<i64>
    %19 = stablehlo.add %arg1, %c_7 : tensor<i64>
    %20 = stablehlo.select %18, %19, %arg1 : tensor<i1>, tensor<i64>
    %21 = stablehlo.convert %20 : (tensor<i64>) -> tensor<i32>
    %22 = stablehlo.broadcast_in_dim %21, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %23 = "stablehlo.scatter"(%arg2, %22, %17) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<4xi32>, tensor<1xi32>, tensor<i32>) -> tensor<4xi32>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %24 = stablehlo.compare LT, %6, %c_8, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_9 = stablehlo.constant dense<4> : tensor<i32>
    %25 = stablehlo.add %6, %c_9 : tensor<i32>
    %26 = stablehlo.select %24, %25, %6 : tensor<i1>, tensor<i32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %28 = "stablehlo.scatter"(%23, %27, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<i32>, %arg4: tensor<i32>):
      stablehlo.return %arg4 : tensor<i32>
    }) : (tensor<4xi32>, tensor<1xi32>, tensor<i32>) -> tensor<4xi32>
    return %0, %28 : tensor<i64>, tensor<4xi32>
  }
}

// case qr complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x3xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<2x3xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<4x4xcomplex<f64>> {jax.result_info = "result[0][2]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[0][3]"}, tensor<3x4xcomplex<f64>> {jax.result_info = "result[0][4]"}, tensor<3xcomplex<f64>> {jax.result_info = "result[0][5]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[0][6]"}, tensor<3xcomplex<f64>> {jax.result_info = "result[0][7]"}, tensor<2x4x3xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<2x3xcomplex<f64>> {jax.result_info = "result[1][1]"}, tensor<4x4xcomplex<f64>> {jax.result_info = "result[1][2]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[1][3]"}, tensor<3x4xcomplex<f64>> {jax.result_info = "result[1][4]"}, tensor<3xcomplex<f64>> {jax.result_info = "result[1][5]"}, tensor<4x3xcomplex<f64>> {jax.result_info = "result[1][6]"}, tensor<3xcomplex<f64>> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[[[(0.18874300812461753,-0.13938883055974702), (0.23457792922728007,0.057416662042365708), (-0.86552852375898937,-0.20274935984995607)], [(0.74244624987506735,0.61500526381096832), (-1.3729669358236254,0.31034757044308231), (-0.55181282139295706,-0.34946714643382215)], [(-0.47521906899155208,1.0062557458155574), (1.9875098319889204,-0.61147561476382595), (-1.5991840632578807,0.28693364306745228)], [(0.56263025520626198,0.42215537125231489), (0.94212327758896308,1.4788070598365304), (0.37772556403986696,-0.50544136334896805)]], [[(1.1818079443533893,1.7430824463104067), (-1.0027376871264224,0.17616495162242465), (-2.2802586023121889,-0.19397691065257311)], [(0.76681788897026382,-0.67247275093861081), (-1.19582816467109,0.58629341905453247), (-0.32639987654593494,0.048935244442381544)], [(-1.1788459974247776,-1.1036092659277856), (1.0523418569495309,-1.1278871762586364), (0.86515023486742126,-0.55551920780053388)], [(-0.72006366190699422,-0.67600600387116794), (0.90349184460966014,1.0903023917272097), (0.12127725931971635,1.3755382979701785)]]]> : tensor<2x4x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[[(-1.6485335388581444,0.000000e+00), (0.72650452763346396,0.095070134544467194), (-0.17477319721784268,-0.57626429601784745)], [(0.37653867809245534,0.36330434354423369), (2.9835204859782709,0.000000e+00), (-1.0488229451563205,-0.12974979717071497)], [(-0.29848759253298801,0.52504339150247736), (-0.43922976754109228,0.034263802310629789), (1.6659078523083348,0.000000e+00)], [(0.28714565734489789,0.25155726795127181), (-0.20725612069496047,-0.41044035884377233), (-0.30263894240456873,-0.038581545698346251)]], [[(-3.0097080920791757,0.000000e+00), (1.187041019964221,-1.3018286799553584), (1.5749516095617944,-1.4169590464987232)], [(0.099089622521563419,-0.20164401739634621), (2.0226337587210286,0.000000e+00), (1.039975867148446,0.920820874793572)], [(-0.33312884803903642,-0.12476111602722427), (-0.041822794449368587,0.27543390730606615), (1.3756205055019926,0.000000e+00)], [(-0.20364261873003647,-0.076592843031419861), (-0.10455872749463002,-0.37077793160049033), (0.050806193172895302,-0.28404775002605959)]]]> : tensor<2x4x3xcomplex<f64>>
    %cst_1 = stablehlo.constant dense<[[(1.1144914578173217,-0.084553227019144903), (1.4026844194625481,-0.16867476911106616), (1.7328473610827886,-0.40965924212235966)], [(1.3926653044737536,0.57915332417046639), (1.6312919416240164,8.4849157051752888E-4), (1.8075169645330202,0.26466806629036205)]]> : tensor<2x3xcomplex<f64>>
    %cst_2 = stablehlo.constant dense<[[(-0.11449145781732173,0.084553227019144903), (0.10919817038527012,0.0023036805405304769), (-0.49224386692069122,-0.14248355187885692), (0.0024844469087300508,0.83976255630654173)], [(-0.45036769490860479,-0.37306202713773801), (-0.36240402188207682,0.20921436354459677), (-0.49389638843356976,-0.30121248004734746), (0.21622734484836492,-0.31854273339184036)], [(0.28826775906586177,-0.61039446398678654), (0.57651748131918967,-0.065502123612926677), (-0.35049381543835012,0.21158094900121574), (-0.13981874975916853,-0.14316308018480287)], [(-0.34129136104562813,-0.25607933433051083), (0.39072213693203706,0.56889050343421832), (0.48119784828489354,-0.05973299292814889), (0.25942559279803762,0.19804633392544907)]]> : tensor<4x4xcomplex<f64>>
    %cst_3 = stablehlo.constant dense<[[(-1.6485335388581444,0.000000e+00), (0.72650452763346396,0.095070134544467194), (-0.17477319721784268,-0.57626429601784745)], [(0.000000e+00,0.000000e+00), (2.9835204859782709,0.000000e+00), (-1.0488229451563205,-0.12974979717071497)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (1.6659078523083348,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00), (0.000000e+00,0.000000e+00)]]> : tensor<4x3xcomplex<f64>>
    %cst_4 = stablehlo.constant dense<[[(-0.95059117159869089,0.000000e+00), (-0.31414349382573248,-0.59099287983959725), (-1.6065011104665854,0.74317348657112148), (-0.13549877477288652,-1.0151185222136798)], [(0.19677960135473815,0.074469406837088761), (1.6998463716964847,0.000000e+00), (-1.1388161701219299,1.0164258930034562), (-0.48916301047169253,-1.2843714401768551)], [(-0.72702602431760588,-0.26690032878671155), (0.032621339688071231,-0.25369290159777486), (1.6550001868742157,0.000000e+00), (1.0040479290103663,-0.14681247375252235)]]> : tensor<3x4xcomplex<f64>>
    %cst_5 = stablehlo.constant dense<[(1.1985532937437156,-0.1466338366317087), (1.8771806104407909,0.0033249328155106803), (1.2989717459339118,-0.9542619635787799)]> : tensor<3xcomplex<f64>>
    %cst_6 = stablehlo.constant dense<[[(-0.23463411772532849,0.000000e+00), (-0.15458835644580865,-0.18554222703209547), (0.57579631783926355,0.67727802911561208)], [(0.000000e+00,0.000000e+00), (1.4076057052118105,0.000000e+00), (0.4611834665681328,0.46253052488938923)], [(0.000000e+00,0.000000e+00), (0.000000e+00,-0.000000e+00), (1.6247216942301057,0.000000e+00)], [(0.000000e+00,0.000000e+00), (0.000000e+00,-0.000000e+00), (0.000000e+00,-0.000000e+00)]]> : tensor<4x3xcomplex<f64>>
    %cst_7 = stablehlo.constant dense<[(1.8044141659976627,-0.59406889292596743), (1.9753917100080429,-0.22047905126697573), (1.9842818428147311,-0.17660479581607316)]> : tensor<3xcomplex<f64>>
    %0:2 = stablehlo.custom_call @lapack_zgeqrf_ffi(%cst) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n]) {i=2, j=4, k=3, l=4, m=3, n=3}, custom>} : (tensor<2x4x3xcomplex<f64>>) -> (tensor<2x4x3xcomplex<f64>>, tensor<2x3xcomplex<f64>>)
    %1 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %2 = stablehlo.reshape %1 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %3:2 = stablehlo.custom_call @lapack_zgeqrf_ffi(%2) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xcomplex<f64>>) -> (tensor<4x3xcomplex<f64>>, tensor<3xcomplex<f64>>)
    %cst_8 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %4 = stablehlo.pad %3#0, %cst_8, low = [0, 0], high = [0, 1], interior = [0, 0] : (tensor<4x3xcomplex<f64>>, tensor<complex<f64>>) -> tensor<4x4xcomplex<f64>>
    %5 = stablehlo.custom_call @lapack_zungqr_ffi(%4, %3#1) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k])->([l, m]) {i=4, j=4, k=3, l=4, m=4}, custom>} : (tensor<4x4xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<4x4xcomplex<f64>>
    %6 = stablehlo.iota dim = 0 : tensor<4x3xi64>
    %c = stablehlo.constant dense<-1> : tensor<i64>
    %7 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<4x3xi64>
    %8 = stablehlo.add %6, %7 : tensor<4x3xi64>
    %9 = stablehlo.iota dim = 1 : tensor<4x3xi64>
    %10 = stablehlo.compare GE, %8, %9, SIGNED : (tensor<4x3xi64>, tensor<4x3xi64>) -> tensor<4x3xi1>
    %cst_9 = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %11 = stablehlo.broadcast_in_dim %cst_9, dims = [] : (tensor<complex<f64>>) -> tensor<4x3xcomplex<f64>>
    %12 = stablehlo.select %10, %11, %3#0 : tensor<4x3xi1>, tensor<4x3xcomplex<f64>>
    %13 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %14 = stablehlo.reshape %13 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %15 = stablehlo.transpose %14, dims = [1, 0] : (tensor<4x3xcomplex<f64>>) -> tensor<3x4xcomplex<f64>>
    %16:2 = stablehlo.custom_call @lapack_zgeqrf_ffi(%15) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=3, j=4, k=3, l=4, m=3}, custom>} : (tensor<3x4xcomplex<f64>>) -> (tensor<3x4xcomplex<f64>>, tensor<3xcomplex<f64>>)
    %17 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %18 = stablehlo.reshape %17 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %19 = call @triu(%18) : (tensor<4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %20:2 = stablehlo.custom_call @lapack_zgeqrf_ffi(%19) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m]) {i=4, j=3, k=4, l=3, m=3}, custom>} : (tensor<4x3xcomplex<f64>>) -> (tensor<4x3xcomplex<f64>>, tensor<3xcomplex<f64>>)
    return %0#0, %0#1, %5, %12, %16#0, %16#1, %20#0, %20#1, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %cst_7 : tensor<2x4x3xcomplex<f64>>, tensor<2x3xcomplex<f64>>, tensor<4x4xcomplex<f64>>, tensor<4x3xcomplex<f64>>, tensor<3x4xcomplex<f64>>, tensor<3xcomplex<f64>>, tensor<4x3xcomplex<f64>>, tensor<3xcomplex<f64>>, tensor<2x4x3xcomplex<f64>>, tensor<2x3xcomplex<f64>>, tensor<4x4xcomplex<f64>>, tensor<4x3xcomplex<f64>>, tensor<3x4xcomplex<f64>>, tensor<3xcomplex<f64>>, tensor<4x3xcomplex<f64>>, tensor<3xcomplex<f64>>
  }
  func.func private @triu(%arg0: tensor<4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>> {
    %0 = stablehlo.iota dim = 0 : tensor<4x3xi64>
    %c = stablehlo.constant dense<-1> : tensor<i64>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i64>) -> tensor<4x3xi64>
    %2 = stablehlo.add %0, %1 : tensor<4x3xi64>
    %3 = stablehlo.iota dim = 1 : tensor<4x3xi64>
    %4 = stablehlo.compare GE, %2, %3, SIGNED : (tensor<4x3xi64>, tensor<4x3xi64>) -> tensor<4x3xi1>
    %cst = stablehlo.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f64>>
    %5 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<complex<f64>>) -> tensor<4x3xcomplex<f64>>
    %6 = stablehlo.select %4, %5, %arg0 : tensor<4x3xi1>, tensor<4x3xcomplex<f64>>
    return %6 : tensor<4x3xcomplex<f64>>
  }
}

// case solve complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][0]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][1]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][2]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][3]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][4]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][5]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][6]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[0][7]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][0]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][1]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][2]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][3]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][4]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][5]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][6]"}, tensor<3x3xcomplex<f64>> {jax.result_info = "result[1][7]"}) {
    %cst = stablehlo.constant dense<[[(0.8685596238675084,-0.48254490115183274), (0.35786889003106337,-0.78239857594941642), (-0.42823820784460792,-0.18424200221796436)], [(0.054483210920245655,0.19561469220511585), (0.88470700602854579,1.8359015866775639), (2.1309722337233126,0.052032469953393418)], [(0.91289920530179347,1.3573580749634357), (-0.28041214429472394,1.7674890811247375), (0.038025075770887762,0.078807870259705939)]]> : tensor<3x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[(1.9447961539794858,0.000000e+00), (-2.089018924660492,-1.9157314831218535), (-1.3761140607415825,-2.0058538440271785)], [(-2.089018924660492,1.9157314831218535), (8.7382246893890478,0.000000e+00), (3.3972412306309945,-2.1398546477272582)], [(-1.3761140607415825,2.0058538440271785), (3.3972412306309945,2.1398546477272582), (5.8861111120744765,0.000000e+00)]]> : tensor<3x3xcomplex<f64>>
    %cst_1 = stablehlo.constant dense<[[(1.7109944628258729,0.95057567868430781), (-1.1393074435389985,1.3274711518426483), (-33.38217843181959,-37.403969433279542)], [(-2.7742483738143613,0.66435516912422243), (0.89756889361483649,-4.5847587418927409), (75.402190950631151,37.199644829712781)], [(-2.1910982333823998,1.0920960835849378), (0.72403136649296373,-1.4632358835227921), (47.897502996250211,-16.575203236509608)]]> : tensor<3x3xcomplex<f64>>
    %cst_2 = stablehlo.constant dense<[[(2.4361486230046219,2.1654880622405939), (2.1013563196626923,2.5814527702555674), (6.3314195994043816,-7.2017310887303596)], [(0.94781145908629937,-2.2870847498892566), (1.6101398783168799,-4.7367376907678036), (-9.1458981138099649,-2.4461235473086083)], [(-1.3761140607415825,2.0058538440271785), (3.3972412306309945,2.1398546477272582), (5.8861111120744765,0.000000e+00)]]> : tensor<3x3xcomplex<f64>>
    %cst_3 = stablehlo.constant dense<[[(15.660508550689697,41.875361144762962), (20.640108084225922,11.235661266560987), (-27.480118277665557,4.2023782643663576)], [(-71.385542680961535,20.420622851185616), (-17.238161755041158,31.61591987901652), (-5.1533448604518632,-45.594399995610274)], [(-102.45632636571401,-27.173846916438819), (-49.743627847081427,28.040658338517844), (29.232323333244722,-60.584682553081997)]]> : tensor<3x3xcomplex<f64>>
    %cst_4 = stablehlo.constant dense<[[(1.7109944628258729,0.95057567868430781), (-0.9015094227225644,-2.7064926733867454), (-0.23025943264115223,-2.4373276180671337)], [(0.25074629616764293,1.2081964791086022), (1.9022036152570625,-3.5813571209674482), (-0.2425142065975171,-1.7144510645525175)], [(-10.493837865038561,-12.143551085022189), (-10.964651059056211,61.327988281805538), (24.041472050810324,15.537379912980619)]]> : tensor<3x3xcomplex<f64>>
    %cst_5 = stablehlo.constant dense<[[(0.65981272021200521,14.881297429781458), (7.9023518675801565,-27.069939110319062), (-27.480118277665557,4.2023782643663576)], [(-26.642092182489097,0.56315320703113514), (46.762669676748047,13.085555025362462), (-5.1533448604518632,-45.594399995610274)], [(-30.345321871022009,-21.15780103294902), (44.125584903955605,55.0610194127499), (29.232323333244722,-60.584682553081997)]]> : tensor<3x3xcomplex<f64>>
    %cst_6 = stablehlo.constant dense<[[(1.7109944628258729,0.95057567868430781), (-0.9015094227225644,-2.7064926733867454), (-0.23025943264115223,-2.4373276180671337)], [(0.55435510375390917,2.1436342470278529), (2.4975374940256434,-4.8852367826393444), (0.50746212925653433,-2.6894961638960364)], [(-28.612225973488233,10.15547699194553), (103.93660194845503,76.372335059447948), (72.446273773353255,-28.683168993983035)]]> : tensor<3x3xcomplex<f64>>
    %cst_7 = stablehlo.constant dense<[[(1.7109944628258729,-0.95057567868430781), (0.25074629616764293,-1.2081964791086022), (-10.493837865038561,12.143551085022189)], [(-0.9015094227225644,2.7064926733867454), (1.9022036152570625,3.5813571209674482), (-10.964651059056211,-61.327988281805538)], [(-0.23025943264115223,2.4373276180671337), (-0.2425142065975171,1.7144510645525175), (24.041472050810324,-15.537379912980619)]]> : tensor<3x3xcomplex<f64>>
    %cst_8 = stablehlo.constant dense<[[(15.660508550689697,-41.875361144762962), (-71.385542680961535,-20.420622851185616), (-102.45632636571401,27.173846916438819)], [(20.640108084225922,-11.235661266560987), (-17.238161755041158,-31.61591987901652), (-49.743627847081427,-28.040658338517844)], [(-27.480118277665557,-4.2023782643663576), (-5.1533448604518632,45.594399995610274), (29.232323333244722,60.584682553081997)]]> : tensor<3x3xcomplex<f64>>
    %0 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %1 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 85 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %2 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %3 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 78 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %4 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 84 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %5 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %6 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 82 : ui8, trans_x = 67 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    %7 = stablehlo.custom_call @lapack_ztrsm_ffi(%cst, %cst_0) {backend_config = "", mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 67 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 1, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j], [k, l])->([m, n]) {i=3, j=3, k=3, l=3, m=3, n=3}, custom>} : (tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
    return %0, %1, %2, %3, %4, %5, %6, %7, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5, %cst_6, %cst_7, %cst_8 : tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>, tensor<3x3xcomplex<f64>>
  }
}

// case eigh complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<3x3xf64> {jax.result_info = "result[0][0]"}, tensor<3xf64> {jax.result_info = "result[0][1]"}, tensor<3x3xf64> {jax.result_info = "result[0][2]"}, tensor<3xf64> {jax.result_info = "result[0][3]"}, tensor<3x3xf64> {jax.result_info = "result[1][0]"}, tensor<3xf64> {jax.result_info = "result[1][1]"}, tensor<3x3xf64> {jax.result_info = "result[1][2]"}, tensor<3xf64> {jax.result_info = "result[1][3]"}) {
    %cst = stablehlo.constant dense<[[(0.8685596238675084,-0.48254490115183274), (0.35786889003106337,-0.78239857594941642), (-0.42823820784460792,-0.18424200221796436)], [(0.054483210920245655,0.19561469220511585), (0.88470700602854579,1.8359015866775639), (2.1309722337233126,0.052032469953393418)], [(0.91289920530179347,1.3573580749634357), (-0.28041214429472394,1.7674890811247375), (0.038025075770887762,0.078807870259705939)]]> : tensor<3x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[0.44306075965332647, 0.73767805155936628, 0.50943915780296478], [0.47916490962885855, 0.67079427913426537, 0.56607068857264564], [0.75769265050928492, 0.076590647786253532, 0.64810162786086023]]> : tensor<3x3xf64>
    %cst_1 = stablehlo.constant dense<[2.0465220570916767, 0.96358898904043588, 2.8742247737181827]> : tensor<3xf64>
    %cst_2 = stablehlo.constant dense<[[0.24545530041459632, 0.90541557930981964, 0.34637309976590863], [0.63146242963594557, 0.22562953500781172, 0.74185343086786881], [0.73553170934817547, 0.35960247729294459, 0.57417694386672191]]> : tensor<3x3xf64>
    %cst_3 = stablehlo.constant dense<[1.8811757259760451, 0.7734968799087063, 2.8989705517342808]> : tensor<3xf64>
    %0:3 = stablehlo.custom_call @lapack_zheevd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=3, k=3, l=3, m=3}, custom>} : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<i32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<i32>
    %2 = stablehlo.compare EQ, %0#2, %1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %3 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_4 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %4 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %6 = stablehlo.select %5, %0#0, %4 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %7 = stablehlo.broadcast_in_dim %2, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_5 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %8 = stablehlo.broadcast_in_dim %cst_5, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %10 = stablehlo.select %9, %0#1, %8 : tensor<3xi1>, tensor<3xf64>
    %11 = stablehlo.abs %6 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %12 = stablehlo.abs %10 : tensor<3xf64>
    %13:3 = stablehlo.custom_call @lapack_zheevd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 86 : ui8, uplo = 85 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], []) {i=3, j=3, k=3, l=3, m=3}, custom>} : (tensor<3x3xcomplex<f64>>) -> (tensor<3x3xcomplex<f64>>, tensor<3xf64>, tensor<i32>)
    %c_6 = stablehlo.constant dense<0> : tensor<i32>
    %14 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<i32>
    %15 = stablehlo.compare EQ, %13#2, %14, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %16 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_7 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %17 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %18 = stablehlo.broadcast_in_dim %16, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %19 = stablehlo.select %18, %13#0, %17 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %20 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_8 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %21 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %22 = stablehlo.broadcast_in_dim %20, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %23 = stablehlo.select %22, %13#1, %21 : tensor<3xi1>, tensor<3xf64>
    %24 = stablehlo.abs %19 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %25 = stablehlo.abs %23 : tensor<3xf64>
    return %11, %12, %24, %25, %cst_0, %cst_1, %cst_2, %cst_3 : tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3xf64>
  }
}

// case svd complex
module @jit__lambda attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main() -> (tensor<2x4x4xf64> {jax.result_info = "result[0][0]"}, tensor<2x3xf64> {jax.result_info = "result[0][1]"}, tensor<2x3x3xf64> {jax.result_info = "result[0][2]"}, tensor<3x3xf64> {jax.result_info = "result[0][3]"}, tensor<3xf64> {jax.result_info = "result[0][4]"}, tensor<3x4xf64> {jax.result_info = "result[0][5]"}, tensor<2x4x4xf64> {jax.result_info = "result[1][0]"}, tensor<2x3xf64> {jax.result_info = "result[1][1]"}, tensor<2x3x3xf64> {jax.result_info = "result[1][2]"}, tensor<3x3xf64> {jax.result_info = "result[1][3]"}, tensor<3xf64> {jax.result_info = "result[1][4]"}, tensor<3x4xf64> {jax.result_info = "result[1][5]"}) {
    %cst = stablehlo.constant dense<[[[(0.18874300812461753,-0.13938883055974702), (0.23457792922728007,0.057416662042365708), (-0.86552852375898937,-0.20274935984995607)], [(0.74244624987506735,0.61500526381096832), (-1.3729669358236254,0.31034757044308231), (-0.55181282139295706,-0.34946714643382215)], [(-0.47521906899155208,1.0062557458155574), (1.9875098319889204,-0.61147561476382595), (-1.5991840632578807,0.28693364306745228)], [(0.56263025520626198,0.42215537125231489), (0.94212327758896308,1.4788070598365304), (0.37772556403986696,-0.50544136334896805)]], [[(1.1818079443533893,1.7430824463104067), (-1.0027376871264224,0.17616495162242465), (-2.2802586023121889,-0.19397691065257311)], [(0.76681788897026382,-0.67247275093861081), (-1.19582816467109,0.58629341905453247), (-0.32639987654593494,0.048935244442381544)], [(-1.1788459974247776,-1.1036092659277856), (1.0523418569495309,-1.1278871762586364), (0.86515023486742126,-0.55551920780053388)], [(-0.72006366190699422,-0.67600600387116794), (0.90349184460966014,1.0903023917272097), (0.12127725931971635,1.3755382979701785)]]]> : tensor<2x4x3xcomplex<f64>>
    %cst_0 = stablehlo.constant dense<[[[0.16758634357398439, 0.26228393752420509, 0.4448759716071003, 0.83976623143047346], [0.30739167526182359, 0.79359255629438763, 0.35706788558612984, 0.3849983605899106], [0.80494573595108077, 0.44438479630646377, 0.33843694342317071, 0.20011234422747981], [0.4790485754090128, 0.32239749304639537, 0.74836376869545906, 0.32638012895996588]], [[0.70280815467483015, 0.39820228727722112, 0.46722086097860388, 0.35944443686912469], [0.28073766650478166, 0.60419657825701689, 0.30121441219305778, 0.68220432079777482], [0.50837709545326026, 0.2699506324892787, 0.76099639532937501, 0.29927223582023604], [0.41085251507872961, 0.63522286581037113, 0.33445333194528093, 0.56199029382707455]]]> : tensor<2x4x4xf64>
    %cst_1 = stablehlo.constant dense<[[3.3692547236433894, 1.7957902180090768, 1.3542172425875747], [4.4872074588142867, 1.8454089543362817, 1.0112801807975378]]> : tensor<2x3xf64>
    %cst_2 = stablehlo.constant dense<[[[0.16064484693142536, 0.8828657138255257, 0.44129509911817949], [0.67732588810989736, 0.3652215458777302, 0.63862576186904618], [0.71792957485432918, 0.29523101764216086, 0.63040920977683712]], [[0.59762157236592006, 0.53150485167746231, 0.60029246945651771], [0.71249568677942399, 0.56956166901229399, 0.40981630215579146], [0.36769328599201029, 0.62697854655103569, 0.68680386545297545]]]> : tensor<2x3x3xf64>
    %cst_3 = stablehlo.constant dense<[[0.16064484693142533, 0.67732588810989736, 0.71792957485432929], [0.8828657138255257, 0.3652215458777302, 0.29523101764216064], [0.44129509911817943, 0.63862576186904663, 0.6304092097768369]]> : tensor<3x3xf64>
    %cst_4 = stablehlo.constant dense<[3.3692547236433903, 1.7957902180090772, 1.3542172425875747]> : tensor<3xf64>
    %cst_5 = stablehlo.constant dense<[[0.16758634357398461, 0.30739167526182365, 0.80494573595108054, 0.47904857540901297], [0.26228393752420498, 0.79359255629438774, 0.44438479630646383, 0.32239749304639526], [0.44487597160710007, 0.35706788558612984, 0.33843694342317088, 0.74836376869545917]]> : tensor<3x4xf64>
    %0:5 = stablehlo.custom_call @lapack_zgesdd_ffi(%cst) {backend_config = "", mhlo.backend_config = {mode = 65 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "1"}, operand_layouts = [dense<[1, 2, 0]> : tensor<3xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 0]> : tensor<2xindex>, dense<[1, 2, 0]> : tensor<3xindex>, dense<[1, 2, 0]> : tensor<3xindex>, dense<0> : tensor<1xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j, k])->([i, l, m], [i, n], [i, o, p], [i, q, r], [i]) {i=2, j=4, k=3, l=4, m=3, n=3, o=4, p=4, q=3, r=3}, custom>} : (tensor<2x4x3xcomplex<f64>>) -> (tensor<2x4x3xcomplex<f64>>, tensor<2x3xf64>, tensor<2x4x4xcomplex<f64>>, tensor<2x3x3xcomplex<f64>>, tensor<2xi32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<2xi32>
    %2 = stablehlo.compare EQ, %0#4, %1, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
    %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1xi1>
    %cst_6 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %4 = stablehlo.broadcast_in_dim %cst_6, dims = [] : (tensor<f64>) -> tensor<2x3xf64>
    %5 = stablehlo.broadcast_in_dim %3, dims = [0, 1] : (tensor<2x1xi1>) -> tensor<2x3xi1>
    %6 = stablehlo.select %5, %0#1, %4 : tensor<2x3xi1>, tensor<2x3xf64>
    %7 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_7 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %8 = stablehlo.broadcast_in_dim %cst_7, dims = [] : (tensor<complex<f64>>) -> tensor<2x4x4xcomplex<f64>>
    %9 = stablehlo.broadcast_in_dim %7, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x4x4xi1>
    %10 = stablehlo.select %9, %0#2, %8 : tensor<2x4x4xi1>, tensor<2x4x4xcomplex<f64>>
    %11 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<2xi1>) -> tensor<2x1x1xi1>
    %cst_8 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %12 = stablehlo.broadcast_in_dim %cst_8, dims = [] : (tensor<complex<f64>>) -> tensor<2x3x3xcomplex<f64>>
    %13 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2] : (tensor<2x1x1xi1>) -> tensor<2x3x3xi1>
    %14 = stablehlo.select %13, %0#3, %12 : tensor<2x3x3xi1>, tensor<2x3x3xcomplex<f64>>
    %15 = stablehlo.slice %cst [0:1, 0:4, 0:3] : (tensor<2x4x3xcomplex<f64>>) -> tensor<1x4x3xcomplex<f64>>
    %16 = stablehlo.reshape %15 : (tensor<1x4x3xcomplex<f64>>) -> tensor<4x3xcomplex<f64>>
    %17 = stablehlo.transpose %16, dims = [1, 0] : (tensor<4x3xcomplex<f64>>) -> tensor<3x4xcomplex<f64>>
    %18:5 = stablehlo.custom_call @lapack_zgesdd_ffi(%17) {backend_config = "", mhlo.backend_config = {mode = 83 : ui8}, mhlo.frontend_attributes = {num_batch_dims = "0"}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [0], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>, dense<0> : tensor<1xindex>, dense<[0, 1]> : tensor<2xindex>, dense<[0, 1]> : tensor<2xindex>, dense<> : tensor<0xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([k, l], [m], [n, o], [p, q], []) {i=3, j=4, k=3, l=4, m=3, n=3, o=3, p=3, q=4}, custom>} : (tensor<3x4xcomplex<f64>>) -> (tensor<3x4xcomplex<f64>>, tensor<3xf64>, tensor<3x3xcomplex<f64>>, tensor<3x4xcomplex<f64>>, tensor<i32>)
    %c_9 = stablehlo.constant dense<0> : tensor<i32>
    %19 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<i32>
    %20 = stablehlo.compare EQ, %18#4, %19, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %21 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1xi1>
    %cst_10 = stablehlo.constant dense<0x7FF8000000000000> : tensor<f64>
    %22 = stablehlo.broadcast_in_dim %cst_10, dims = [] : (tensor<f64>) -> tensor<3xf64>
    %23 = stablehlo.broadcast_in_dim %21, dims = [0] : (tensor<1xi1>) -> tensor<3xi1>
    %24 = stablehlo.select %23, %18#1, %22 : tensor<3xi1>, tensor<3xf64>
    %25 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_11 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %26 = stablehlo.broadcast_in_dim %cst_11, dims = [] : (tensor<complex<f64>>) -> tensor<3x3xcomplex<f64>>
    %27 = stablehlo.broadcast_in_dim %25, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x3xi1>
    %28 = stablehlo.select %27, %18#2, %26 : tensor<3x3xi1>, tensor<3x3xcomplex<f64>>
    %29 = stablehlo.broadcast_in_dim %20, dims = [] : (tensor<i1>) -> tensor<1x1xi1>
    %cst_12 = stablehlo.constant dense<(0x7FF8000000000000,0x7FF8000000000000)> : tensor<complex<f64>>
    %30 = stablehlo.broadcast_in_dim %cst_12, dims = [] : (tensor<complex<f64>>) -> tensor<3x4xcomplex<f64>>
    %31 = stablehlo.broadcast_in_dim %29, dims = [0, 1] : (tensor<1x1xi1>) -> tensor<3x4xi1>
    %32 = stablehlo.select %31, %18#3, %30 : tensor<3x4xi1>, tensor<3x4xcomplex<f64>>
    %33 = stablehlo.abs %10 : (tensor<2x4x4xcomplex<f64>>) -> tensor<2x4x4xf64>
    %34 = stablehlo.abs %6 : tensor<2x3xf64>
    %35 = stablehlo.abs %14 : (tensor<2x3x3xcomplex<f64>>) -> tensor<2x3x3xf64>
    %36 = stablehlo.abs %28 : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xf64>
    %37 = stablehlo.abs %24 : tensor<3xf64>
    %38 = stablehlo.abs %32 : (tensor<3x4xcomplex<f64>>) -> tensor<3x4xf64>
    return %33, %34, %35, %36, %37, %38, %cst_0, %cst_1, %cst_2, %cst_3, %cst_4, %cst_5 : tensor<2x4x4xf64>, tensor<2x3xf64>, tensor<2x3x3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x4xf64>, tensor<2x4x4xf64>, tensor<2x3xf64>, tensor<2x3x3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3x4xf64>
  }
}


// Ops that the IR lacks, in their own syntax. XLA gives the expected results.
!cube = tensor<2x3x2xf32>
!vector = tensor<3xf32>
!scalar = tensor<f32>
#origin = loc("model.py":1:2)
module @expansions {
  sdy.mesh @mesh = <["d"=1]>
  func.func @main(%x: !cube loc(#origin), %v: !vector {jax.arg_info = "v"}) -> (
      !cube, !cube, !vector, !vector, !cube, !vector, !vector, !vector, tensor<2xf32>, tensor<2x2x3xf32>, tensor<2x2x2xf32>,
      !cube, tensor<2x3x2xi1>, tensor<2x3xf32>, !vector, !vector, tensor<2x2x1xf32>, !vector, !vector, tensor<3xi32>,
      tensor<3xi1>, tensor<i32>, !vector, tensor<2x3xf32>) {
    %positive = chlo.square %v : !vector -> !vector
    %inferred = "stablehlo.batch_norm_inference"(%x, %v, %positive, %v, %positive)
      <{epsilon = 0.25 : f32, feature_index = 1 : i64}> : (!cube, !vector, !vector, !vector, !vector) -> !cube
    %trained, %mean, %variance = "stablehlo.batch_norm_training"(%x, %v, %positive)
      {epsilon = 1.0e-03 : f32, feature_index = 1 : i64} : (!cube, !vector, !vector) -> (!cube, !vector, !vector)
    %grad:3 = "stablehlo.batch_norm_grad"(%x, %v, %mean, %variance, %inferred)
      <{epsilon = 0.5 : f32, feature_index = 1 : i64}> : (!cube, !vector, !vector, !vector, !cube) -> (!cube, !vector, !vector)
    %mapped = "stablehlo.map"(%v, %mean) <{dimensions = array<i64: 0>}> ({
    ^bb0(%a: !scalar, %b: !scalar):
      %difference = stablehlo.subtract %a, %b : !scalar
      stablehlo.return %difference : !scalar
    }) : (!vector, !vector) -> !vector
    %matrix = stablehlo.constant dense<[[1.0, -2.0, 0x40400000], [4.0, 5.0e-1, 6.0]]> : tensor<2x3xf32>
    %dot = stablehlo.dot %matrix, %v : (tensor<2x3xf32>, !vector) -> tensor<2xf32>
    %einsum = stablehlo.einsum %x, %matrix, config = "abc,db->dab" : (!cube, tensor<2x3xf32>) -> tensor<2x2x3xf32>
    %picks = stablehlo.constant dense<[[2, 0], [1, 1]]> : tensor<2x2xi32>
    %selected = "stablehlo.torch_index_select"(%x, %picks) <{batch_dims = 1 : i64, dim = 1 : i64}>
      : (!cube, tensor<2x2xi32>) -> tensor<2x2x2xf32>
    %sum = chlo.broadcast_add %x, %dot : (!cube, tensor<2xf32>) -> !cube
    %less = chlo.broadcast_compare %x, %dot {comparison_direction = #chlo<comparison_direction LT>}
      : (!cube, tensor<2xf32>) -> tensor<2x3x2xi1>
    %repeated = stablehlo.broadcast %v, sizes = [2] : (!vector) -> tensor<2x3xf32>
    %low = stablehlo.constant dense<-0.5> : !scalar
    %clamped = stablehlo.clamp %low, %v, %positive : (!scalar, !vector, !vector) -> !vector
    %no = stablehlo.constant dense<false> : tensor<i1>
    %chosen = stablehlo.select %no, %v, %mean : tensor<i1>, !vector
    %kernel = stablehlo.constant dense<"0x0000803F000000400000404000008040"> : tensor<2x2x1xf32>
    %convolved = stablehlo.convolution(%x, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {reverse = [true]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (!cube, tensor<2x2x1xf32>) -> tensor<2x2x1xf32>
    %token = stablehlo.after_all : !stablehlo.token
    %inner = stablehlo.tuple %token, %low, %variance : tuple<!stablehlo.token, !scalar, !vector>
    %outer = stablehlo.tuple %v, %inner : tuple<!vector, tuple<!stablehlo.token, !scalar, !vector>>
    %part = stablehlo.get_tuple_element %outer[1]
      : (tuple<!vector, tuple<!stablehlo.token, !scalar, !vector>>) -> tuple<!stablehlo.token, !scalar, !vector>
    %leaf = stablehlo.get_tuple_element %part[2] : (tuple<!stablehlo.token, !scalar, !vector>) -> !vector
    %branch = "stablehlo.if"(%no) ({ stablehlo.return %v : !vector }, {
      %held = stablehlo.optimization_barrier %positive : !vector
      stablehlo.return %held : !vector
    }) : (tensor<i1>) -> !vector
    %words = stablehlo.constant dense<[-2147483648, 2147483647, -12345678]> : tensor<3xi32>
    %reversed = stablehlo.reverse %words, dims = [0] : tensor<3xi32>
    %high = chlo.mulhi %words, %reversed : tensor<3xi32>, tensor<3xi32> -> tensor<3xi32>
    %odd = stablehlo.constant dense<[0xFF800000, 0x7FC00000, 1.0]> : !vector
    %infinite = chlo.is_inf %odd : !vector -> tensor<3xi1>
    %size = stablehlo.get_dimension_size %x, dim = 1 : (!cube) -> tensor<i32>
    %composite = stablehlo.composite "example.negate" %v {decomposition = @negate} : (!vector) -> !vector
    %blob = stablehlo.constant dense_resource<weights> : tensor<2x3xf32> loc(#later)
    return %inferred, %trained, %mean, %variance, %grad#0, %grad#1, %grad#2, %mapped, %dot, %einsum, %selected,
      %sum, %less, %repeated, %clamped, %chosen, %convolved, %leaf, %branch, %high,
      %infinite, %size, %composite, %blob
      : !cube, !cube, !vector, !vector, !cube, !vector, !vector, !vector, tensor<2xf32>, tensor<2x2x3xf32>, tensor<2x2x2xf32>,
      !cube, tensor<2x3x2xi1>, tensor<2x3xf32>, !vector, !vector, tensor<2x2x1xf32>, !vector, !vector, tensor<3xi32>,
      tensor<3xi1>, tensor<i32>, !vector, tensor<2x3xf32>
  }
  func.func private @negate(%v: !vector) -> !vector {
    %0 = stablehlo.negate %v : !vector
    return %0 : !vector
  }
}
#later = loc(callsite("f(x) -> y"(#origin) at #origin))
{-#
  dialect_resources: {
    builtin: { weights: "0x040000000000803F0000004000004040000080400000A0400000C040" }
  }
#-}

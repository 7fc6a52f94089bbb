module @jit_program attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["m"=2, "k"=2]> {stablehlo.mesh = {axes = [{name = "m", size = 2 : i64}, {name = "k", size = 2 : i64}]}}
  func.func public @main(%arg0: tensor<8x4xf32>, %arg1: tensor<4x3xf32>) -> (tensor<4x4xf32> {jax.result_info = "result[0]"}, tensor<2x8xf32> {jax.result_info = "result[1]"}, tensor<2x4x8xf32> {jax.result_info = "result[2]"}, tensor<2x4xf32> {jax.result_info = "result[3]"}, tensor<16x2xf32> {jax.result_info = "result[4]"}, tensor<4x8xf32> {jax.result_info = "result[5]"}, tensor<8x4xf32> {jax.result_info = "result[6]"}, tensor<4x3xf32> {jax.result_info = "result[7]"}, tensor<8x4xf32> {jax.result_info = "result[8]"}, tensor<8x4xf32> {jax.result_info = "result[9]"}) {
    %0:6 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"k", "m"}, {}]>] out_shardings=[<@mesh, [{"m"}, {}]>, <@mesh, [{}, {"k"}]>, <@mesh, [{}, {"k"}, {"m"}]>, <@mesh, [{}, {"k", "m"}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"k"}, {"m"}]>] manual_axes={"m", "k"} (%arg2: tensor<2x4xf32>) {
      %9 = "stablehlo.all_reduce"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
        %20 = stablehlo.add %arg3, %arg4 : tensor<f32>
        stablehlo.return %20 : tensor<f32>
      }) : (tensor<2x4xf32>) -> tensor<2x4xf32>
      %10 = "stablehlo.all_reduce"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
        %20 = stablehlo.minimum %arg3, %arg4 : tensor<f32>
        stablehlo.return %20 : tensor<f32>
      }) : (tensor<2x4xf32>) -> tensor<2x4xf32>
      %11 = stablehlo.broadcast_in_dim %arg2, dims = [0, 2] : (tensor<2x4xf32>) -> tensor<2x1x4xf32>
      %12 = "stablehlo.all_gather"(%11) <{all_gather_dim = 1 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> : (tensor<2x1x4xf32>) -> tensor<2x2x4xf32>
      %13 = func.call @"<lambda>"() : () -> tensor<i32>
      %14 = stablehlo.convert %13 : (tensor<i32>) -> tensor<f32>
      %15 = stablehlo.broadcast_in_dim %14, dims = [] : (tensor<f32>) -> tensor<2x2x4xf32>
      %16 = stablehlo.add %12, %15 : tensor<2x2x4xf32>
      %17 = "stablehlo.reduce_scatter"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2, 1, 3]]> : tensor<1x4xi64>, scatter_dimension = 1 : i64, use_global_device_ids}> ({
      ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
        %20 = stablehlo.add %arg3, %arg4 : tensor<f32>
        stablehlo.return %20 : tensor<f32>
      }) : (tensor<2x4xf32>) -> tensor<2x1xf32>
      %18 = "stablehlo.all_to_all"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, concat_dimension = 0 : i64, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, split_count = 2 : i64, split_dimension = 1 : i64}> : (tensor<2x4xf32>) -> tensor<4x2xf32>
      %19 = "stablehlo.collective_permute"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1], [1, 3], [2, 0]]> : tensor<3x2xi64>}> : (tensor<2x4xf32>) -> tensor<2x4xf32>
      sdy.return %9, %10, %16, %17, %18, %19 : tensor<2x4xf32>, tensor<2x4xf32>, tensor<2x2x4xf32>, tensor<2x1xf32>, tensor<4x2xf32>, tensor<2x4xf32>
    } : (tensor<8x4xf32>) -> (tensor<4x4xf32>, tensor<2x8xf32>, tensor<2x4x8xf32>, tensor<2x4xf32>, tensor<16x2xf32>, tensor<4x8xf32>)
    %1:4 = sdy.manual_computation(%arg0, %arg1) in_shardings=[<@mesh, [{"m"}, {"k"}]>, <@mesh, [{"k"}, {}]>] out_shardings=[<@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m"}, {}]>] manual_axes={"m", "k"} (%arg2: tensor<4x2xf32>, %arg3: tensor<2x3xf32>) {
      %9 = stablehlo.dot_general %arg2, %arg3, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x2xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
      %10 = stablehlo.tanh %9 : tensor<4x3xf32>
      %cst_1 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
      %11 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<4x3xf32>
      %12 = stablehlo.subtract %11, %10 : tensor<4x3xf32>
      %13 = "stablehlo.all_reduce"(%10) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
        %14 = stablehlo.add %arg4, %arg5 : tensor<f32>
        stablehlo.return %14 : tensor<f32>
      }) : (tensor<4x3xf32>) -> tensor<4x3xf32>
      sdy.return %arg3, %10, %12, %13 : tensor<2x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>, tensor<4x3xf32>
    } : (tensor<8x4xf32>, tensor<4x3xf32>) -> (tensor<8x3xf32>, tensor<16x3xf32>, tensor<16x3xf32>, tensor<8x3xf32>)
    %cst = stablehlo.constant dense<2.000000e+00> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<8x3xf32>
    %3 = stablehlo.multiply %2, %1#3 : tensor<8x3xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<8x3xf32>
    %5 = stablehlo.multiply %4, %3 : tensor<8x3xf32>
    %6:2 = sdy.manual_computation(%5, %1#0, %arg0, %1#1, %1#2) in_shardings=[<@mesh, [{"m"}, {}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m"}, {"k"}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m", "k"}, {}]>] out_shardings=[<@mesh, [{"m"}, {"k"}]>, <@mesh, [{"k"}, {}]>] manual_axes={"m", "k"} (%arg2: tensor<4x3xf32>, %arg3: tensor<2x3xf32>, %arg4: tensor<4x2xf32>, %arg5: tensor<4x3xf32>, %arg6: tensor<4x3xf32>) {
      %9 = stablehlo.multiply %arg2, %arg6 : tensor<4x3xf32>
      %10 = stablehlo.multiply %9, %arg5 : tensor<4x3xf32>
      %11 = stablehlo.add %9, %10 : tensor<4x3xf32>
      %12 = stablehlo.dot_general %11, %arg4, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<4x2xf32>) -> tensor<3x2xf32>
      %13 = stablehlo.transpose %12, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
      %14 = stablehlo.dot_general %11, %arg3, contracting_dims = [1] x [1], precision = [DEFAULT, DEFAULT] : (tensor<4x3xf32>, tensor<2x3xf32>) -> tensor<4x2xf32>
      %15 = "stablehlo.all_reduce"(%13) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg7: tensor<f32>, %arg8: tensor<f32>):
        %16 = stablehlo.add %arg7, %arg8 : tensor<f32>
        stablehlo.return %16 : tensor<f32>
      }) : (tensor<2x3xf32>) -> tensor<2x3xf32>
      sdy.return %14, %15 : tensor<4x2xf32>, tensor<2x3xf32>
    } : (tensor<8x3xf32>, tensor<8x3xf32>, tensor<8x4xf32>, tensor<16x3xf32>, tensor<16x3xf32>) -> (tensor<8x4xf32>, tensor<4x3xf32>)
    %7 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"m", "k"}, {}]>] out_shardings=[<@mesh, [{"m", "k"}, {}]>] manual_axes={"m", "k"} (%arg2: tensor<2x4xf32>) {
      %9 = stablehlo.while(%iterArg = %arg2) : tensor<2x4xf32>
      cond {
        %10 = stablehlo.abs %iterArg : tensor<2x4xf32>
        %cst_1 = stablehlo.constant dense<0xFF800000> : tensor<f32>
        %11 = stablehlo.reduce(%10 init: %cst_1) applies stablehlo.maximum across dimensions = [0, 1] : (tensor<2x4xf32>, tensor<f32>) -> tensor<f32>
        %12 = "stablehlo.all_reduce"(%11) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids}> ({
        ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
          %14 = stablehlo.maximum %arg3, %arg4 : tensor<f32>
          stablehlo.return %14 : tensor<f32>
        }) : (tensor<f32>) -> tensor<f32>
        %cst_2 = stablehlo.constant dense<1.000000e-01> : tensor<f32>
        %13 = stablehlo.compare GT, %12, %cst_2, FLOAT : (tensor<f32>, tensor<f32>) -> tensor<i1>
        stablehlo.return %13 : tensor<i1>
      } do {
        %cst_1 = stablehlo.constant dense<2.000000e+00> : tensor<f32>
        %10 = stablehlo.broadcast_in_dim %cst_1, dims = [] : (tensor<f32>) -> tensor<2x4xf32>
        %11 = stablehlo.divide %iterArg, %10 : tensor<2x4xf32>
        stablehlo.return %11 : tensor<2x4xf32>
      }
      sdy.return %9 : tensor<2x4xf32>
    } : (tensor<8x4xf32>) -> tensor<8x4xf32>
    %8 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"m", ?}, {?}]>] out_shardings=[<@mesh, [{"m", ?}, {?}]>] manual_axes={"m"} (%arg2: tensor<4x4xf32>) {
      %9 = sdy.manual_computation(%arg2) in_shardings=[<@mesh, [{?}, {"k", ?}]>] out_shardings=[<@mesh, [{?}, {"k", ?}]>] manual_axes={"k"} (%arg3: tensor<4x2xf32>) {
        %20 = "stablehlo.all_reduce"(%arg3) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1], [2, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
        ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
          %29 = stablehlo.add %arg4, %arg5 : tensor<f32>
          stablehlo.return %29 : tensor<f32>
        }) : (tensor<4x2xf32>) -> tensor<4x2xf32>
        %21 = stablehlo.multiply %20, %arg3 : tensor<4x2xf32>
        %c = stablehlo.constant dense<1> : tensor<ui32>
        %c_1 = stablehlo.constant dense<2> : tensor<ui32>
        %22 = stablehlo.partition_id : tensor<ui32>
        %23 = stablehlo.divide %22, %c : tensor<ui32>
        %24 = stablehlo.remainder %23, %c_1 : tensor<ui32>
        %25 = stablehlo.convert %24 : (tensor<ui32>) -> tensor<i32>
        %26 = stablehlo.convert %25 : (tensor<i32>) -> tensor<f32>
        %27 = stablehlo.broadcast_in_dim %26, dims = [] : (tensor<f32>) -> tensor<4x2xf32>
        %28 = stablehlo.add %21, %27 : tensor<4x2xf32>
        sdy.return %28 : tensor<4x2xf32>
      } : (tensor<4x4xf32>) -> tensor<4x4xf32>
      %10 = "stablehlo.all_reduce"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids}> ({
      ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
        %20 = stablehlo.add %arg3, %arg4 : tensor<f32>
        %21 = sdy.sharding_constraint %20 <@mesh, []> : tensor<f32>
        stablehlo.return %21 : tensor<f32>
      }) : (tensor<4x4xf32>) -> tensor<4x4xf32>
      %11 = stablehlo.add %9, %10 : tensor<4x4xf32>
      %12 = sdy.sharding_constraint %11 <@mesh, [{?}, {?}]> : tensor<4x4xf32>
      %13 = sdy.manual_computation() in_shardings=[] out_shardings=[<@mesh, []>] manual_axes={"k"} () {
        %c = stablehlo.constant dense<2> : tensor<ui32>
        %c_1 = stablehlo.constant dense<2> : tensor<ui32>
        %20 = stablehlo.partition_id : tensor<ui32>
        %21 = stablehlo.divide %20, %c : tensor<ui32>
        %22 = stablehlo.remainder %21, %c_1 : tensor<ui32>
        %23 = stablehlo.convert %22 : (tensor<ui32>) -> tensor<i32>
        sdy.return %23 : tensor<i32>
      } : () -> tensor<i32>
      %14 = stablehlo.convert %13 : (tensor<i32>) -> tensor<f32>
      %15 = sdy.sharding_constraint %14 <@mesh, []> : tensor<f32>
      %16 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
      %17 = sdy.sharding_constraint %16 <@mesh, [{?}, {?}]> : tensor<4x4xf32>
      %18 = stablehlo.add %12, %17 : tensor<4x4xf32>
      %19 = sdy.sharding_constraint %18 <@mesh, [{?}, {?}]> : tensor<4x4xf32>
      sdy.return %19 : tensor<4x4xf32>
    } : (tensor<8x4xf32>) -> tensor<8x4xf32>
    return %0#0, %0#1, %0#2, %0#3, %0#4, %0#5, %6#0, %6#1, %7, %8 : tensor<4x4xf32>, tensor<2x8xf32>, tensor<2x4x8xf32>, tensor<2x4xf32>, tensor<16x2xf32>, tensor<4x8xf32>, tensor<8x4xf32>, tensor<4x3xf32>, tensor<8x4xf32>, tensor<8x4xf32>
  }
  func.func private @"<lambda>"() -> tensor<i32> {
    %c = stablehlo.constant dense<1> : tensor<ui32>
    %c_0 = stablehlo.constant dense<2> : tensor<ui32>
    %0 = stablehlo.partition_id : tensor<ui32>
    %1 = stablehlo.divide %0, %c : tensor<ui32>
    %2 = stablehlo.remainder %1, %c_0 : tensor<ui32>
    %3 = stablehlo.convert %2 : (tensor<ui32>) -> tensor<i32>
    return %3 : tensor<i32>
  }
}

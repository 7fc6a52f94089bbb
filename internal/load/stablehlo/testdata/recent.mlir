module @jit_program attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["m"=2, "k"=2]> {stablehlo.mesh = {axes = [{name = "m", size = 2 : i64}, {name = "k", size = 2 : i64}]}}
  sdy.mesh @mesh_0 = <["m"=2, "k"=2]> {stablehlo.mesh = {axes = [{name = "m", size = 2 : i64}, {name = "k", size = 2 : i64}]}}
  func.func public @main(%arg0: tensor<4x2xf32>, %arg1: tensor<4xcomplex<f32>>) -> (tensor<4x2xf32> {jax.result_info = "result[0]"}, tensor<4xcomplex<f32>> {jax.result_info = "result[1]"}, tensor<4x2xf32> {jax.result_info = "result[2]"}, tensor<4xcomplex<f32>> {jax.result_info = "result[3]"}, tensor<4x2xf32> {jax.result_info = "result[4]"}, tensor<4x2xf32> {jax.result_info = "result[5]"}, tensor<4x2xf32> {jax.result_info = "result[6]"}, tensor<2x2xf32> {jax.result_info = "result[7]"}, tensor<4x2xf32> {jax.result_info = "result[8]"}, tensor<16x2xf32> {jax.result_info = "result[9]"}, tensor<8x1xf32> {jax.result_info = "result[10]"}) {
    %0 = stablehlo.exp2 %arg0 : tensor<4x2xf32>
    %1 = stablehlo.exp2 %arg1 : tensor<4xcomplex<f32>>
    %2 = stablehlo.log2 %arg0 : tensor<4x2xf32>
    %3 = stablehlo.log2 %arg1 : tensor<4xcomplex<f32>>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %4 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<4x2xf32>
    %5 = stablehlo.divide %4, %arg0 : tensor<4x2xf32>
    %6 = stablehlo.fma %arg0, %arg0, %5 : tensor<4x2xf32>
    %7 = stablehlo.custom_call @cpu_lgamma_ffi(%arg0) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "2"}, operand_layouts = [dense<[1, 0]> : tensor<2xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=4, j=2}, custom>} : (tensor<4x2xf32>) -> tensor<4x2xf32>
    %8 = stablehlo.custom_call @cpu_digamma_ffi(%arg0) {backend_config = "", mhlo.backend_config = {}, mhlo.frontend_attributes = {num_batch_dims = "2"}, operand_layouts = [dense<[1, 0]> : tensor<2xindex>], result_layouts = [dense<[1, 0]> : tensor<2xindex>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=4, j=2}, custom>} : (tensor<4x2xf32>) -> tensor<4x2xf32>
    %9 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<4x2xf32>) -> tensor<2x4xf32>
    %10 = stablehlo.dot_general %9, %arg0, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x4xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
    %11:3 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"m", "k"}, {}]>] out_shardings=[<@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m", "k"}, {}]>, <@mesh, [{"m", "k"}, {}]>] manual_axes={"m", "k"} (%arg2: tensor<1x2xf32>) {
      %12 = "stablehlo.all_reduce"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh_0, axes = [#stablehlo.axis_ref<name = "k">]>, use_global_device_ids}> ({
      ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
        %15 = stablehlo.add %arg3, %arg4 : tensor<f32>
        stablehlo.return %15 : tensor<f32>
      }) : (tensor<1x2xf32>) -> tensor<1x2xf32>
      %13 = "stablehlo.all_gather"(%arg2) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh_0, axes = [#stablehlo.axis_ref<name = "k">, #stablehlo.axis_ref<name = "m">]>, use_global_device_ids}> : (tensor<1x2xf32>) -> tensor<4x2xf32>
      %14 = "stablehlo.all_to_all"(%arg2) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, concat_dimension = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh_0, axes = [#stablehlo.axis_ref<name = "m">]>, split_count = 2 : i64, split_dimension = 1 : i64}> : (tensor<1x2xf32>) -> tensor<2x1xf32>
      sdy.return %12, %13, %14 : tensor<1x2xf32>, tensor<4x2xf32>, tensor<2x1xf32>
    } : (tensor<4x2xf32>) -> (tensor<4x2xf32>, tensor<16x2xf32>, tensor<8x1xf32>)
    return %0, %1, %2, %3, %6, %7, %8, %10, %11#0, %11#1, %11#2 : tensor<4x2xf32>, tensor<4xcomplex<f32>>, tensor<4x2xf32>, tensor<4xcomplex<f32>>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<2x2xf32>, tensor<4x2xf32>, tensor<16x2xf32>, tensor<8x1xf32>
  }
}

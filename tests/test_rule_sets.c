/* The built-in rule sets, on model-labelled names in the style of each library. */
#include <string.h>

#include "support/testing.h"

struct labelled {
    const char *category, *name;
};

static void check(const char *rules, const struct labelled *cases, size_t count)
{
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&names, "%s\n", cases[i].name);
    const char *output = quiet_output(
        __FILE__, __LINE__,
        run_words(WORDS(GPUSCOPE_BINARY, "rules", "--classify", "--rules", rules), kept(text_take(&names))));
    const struct sheet answers = sheet_parse(formatted("category\n%s", output));
    assert_int_equal(answers.row_count, count);
    for (size_t i = 0; i < count; i++)
        expect(strcmp(sheet_text(answers, i, "category"), cases[i].category) == 0, "%s: %.200s is %s, not %s", rules,
               cases[i].name, sheet_text(answers, i, "category"), cases[i].category);
}

static void the_default_set_knows_the_families(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"gemm", "ampere_bf16_s16816gemm_bf16_256x128_ldg8_f2f_stages_64x3_tn"},
        {"gemm", "void marlin::Marlin<__half, 1l, 256, 4>(int4 const*)"},
        {"gemm", "Custom_Cijk_Alik_Bljk_F8NBS_BH_MT256x256x128"},
        {"gemm", "triton_tem_fused_addmm_relu_4"},
        {"gemm", "void wvSplitK_hf_sml_<__half, 64, 2>(int)"},
        {"moe", "void marlin_moe_wna16::Marlin<__nv_bfloat16>(int4 const*)"},
        {"moe", "void ck::kernel_moe_gemm<ck::GridwiseMoeGemm<float> >(Argument)"},
        {"attention", "void flashinfer::BatchDecodeWithPagedKVCacheKernel<(flashinfer::PosEncodingMode)0>(Params)"},
        {"attention",
         "fmha_cutlassF_bf16_aligned_64x64_rf_sm80(PyTorchMemEffAttention::AttentionKernel<cutlass::gemm::X>)"},
        {"attention", "void tensorrt_llm::kernels::mmha::masked_multihead_attention_kernel<float, KVBlockArray>(P)"},
        {"attention", "_fwd_grouped_kernel_stage1"},
        {"conv", "miopenSp3AsmConv_v30_3_1_gfx9_fp32_f2x3_stride1"},
        {"conv", "sm90_xmma_dgrad_implicit_gemm_bf16bf16_bf16f32"},
        {"comm", "rccl_main_kernel(ncclDevComm*)"},
        {"comm", "void deep_ep::intranode::combine<__nv_bfloat16, 8, 768>(float*)"},
        {"comm", "void tensorrt_llm::kernels::oneShotAllReduceKernel<__half, 4>(AllReduceParams)"},
        {"norm", "void flashinfer::norm::FusedAddRMSNormKernel<8u, __half>(__half*)"},
        {"norm", "MIOpenBatchNormFwdTrainSpatial"},
        {"activation",
         "void at::native::vectorized_elementwise_kernel<4, at::native::GeluBackwardCUDAKernelImpl(X)>(int)"},
        {"rope", "void flashinfer::BatchQKApplyRotaryPosIdsCosSinCacheKernel<false>(float*)"},
        {"kv_cache", "void vllm::concat_and_cache_mla_kernel<__nv_bfloat16>(long const*)"},
        {"kv_cache", "create_flashinfer_kv_indices_triton"},
        {"quant", "void vllm::cvt_fp16_to_fp4<__half, false>(int)"},
        {"softmax", "void at::native::cunn_SoftMaxBackward<8, float>(float*)"},
        {"sampling", "void tensorrt_llm::kernels::topKStage1<float, 256, 8>(float const*)"},
        {"embedding", "void split_embedding_codegen_forward_weighted_kernel<float>(fbgemm_gpu::FixedDivisor)"},
        {"reduce", "void cub::DeviceReduceSingleTileKernel<cub::Policy600, float*>(float*)"},
        {"elementwise",
         "void at::native::distribution_elementwise_grid_stride_kernel<float, 4, at::native::normal_kernel<X> >(int)"},
        {"elementwise", "loop_add_fusion_3"},
        {"optimizer", "void multi_tensor_apply_kernel<TensorListMetadata<4>, AdamFunctor<float> >(long)"},
        {"loss", "liger_cross_entropy_kernel"},
        {"sort_scan", "void rocprim::detail::lookback_scan_kernel<int>(int*)"},
        {"fft", "fft_rtc_fwd_len256_factors_4_4_4_4"},
        {"copy", "void cudnn::ops::nchwToNhwcKernel<__half, __half, float>(int)"},
        {"memory", "[CUDA Unified Memory memcpy HtoD]"},
        {"graph", "[CUDA graph launch]"},
        {"misc", "void at::native::upsample_nearest2d_out_frame<float>(float const*)"},
        {"misc", "update_particle_properties(Particle*)"},
        {"misc", "compute_surface_normals"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void paged_and_linear_attention_are_attention(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"attention", "void vllm::paged_attention_v1_kernel<float, 128, (vllm::Fp8KVCacheDataType)0>(float*)"},
        {"attention", "void paged_decode_kernel<KVCacheLoadKV>(store_kv_params)"},
        {"attention", "flash_attn_with_kv_cache_kernel"},
        {"attention", "void gdn_prefill_kernel<64>(float const*)"},
        {"attention", "chunk_gated_delta_rule_fwd_kernel_h"},
        {"attention", "fused_sigmoid_gating_delta_rule_update_kernel"},
        {"attention", "_chunk_scan_fwd_kernel"},
        {"norm", "gdn_gated_rms_norm_kernel"},
        {"conv", "gdn_conv_update"},
        {"kv_cache", "void flashinfer::AppendPagedKVCacheKernel<128u>(paged_kv_t)"},
        {"kv_cache", "reshape_and_cache_kernel_flash"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void products_of_experts_are_moe(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"moe", "bmm_E4m3_E4m3E4m3_Fp32_t128x8x128_s4_dynBatch_sm100f"},
        {"moe",
         "void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<cutlass::gemm::GroupProblemShape<X>>>(P)"},
        {"moe", "void deep_gemm::sm90_fp8_gemm_1d2d_impl<4096u, (deep_gemm::GemmType)2>(float*)"},
        {"moe", "void ck::kernel_grouped_gemm_xdl<ck::GridwiseGemm<X>>(void const*)"},
        {"moe", "void ck_tile::kentry<2, ck_tile::MoeFlatmmKernel<X>>(A)"},
        {"moe", "_matmul_NNT_bf16xbf16xmxfp4_16x256x128x1"},
        {"moe", "triton_tem_fused__grouped_mm_0"},
        {"gemm", "void deep_gemm::sm90_fp8_gemm_1d2d_impl<4096u, (deep_gemm::GemmType)0>(float*)"},
        {"gemm", "void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<cute::tuple<int, int>>>(P)"},
        {"gemm", "void cutlass::device_kernel<lab::grouped_gemm::dense::GemmKernel>(P)"},
        {"gemm", "bmm_kernel"},
        {"gemm", "void router_gemm_kernel<float>(float*)"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void inductor_kernels_are_not_their_neighbours(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"elementwise", "triton_poi_fused_add_addmm_1"},
        {"elementwise", "triton_poi_fused_convolution_3"},
        {"elementwise", "triton_poi_fused__scaled_dot_product_flash_attention_mul_2.kd"},
        {"elementwise", "triton_poi_fused_add_moe_forward_0"},
        {"elementwise", "triton_poi_fused_add_all_reduce_1"},
        {"activation", "triton_poi_fused_convolution_relu_5"},
        {"reduce", "triton_red_fused_convolution_backward_sum_7"},
        {"reduce", "triton_per_fused_bmm_sum_7"},
        {"norm", "triton_red_fused_add_mean_mm_pow_rsqrt_4"},
        {"softmax", "triton_per_fused__softmax_bmm_2"},
        {"copy", "triton_poi_fused_clone_view_8"},
        {"gemm", "triton_tem_fused__scaled_dot_product_flash_attention_addmm_3"},
        {"attention", "triton_tem_fused_flex_attention_0"},
        {"conv", "triton_tem_fused_convolution_relu_1"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void a_generic_launch_says_nothing(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"misc", "void parallel_for_kernel<main::{lambda(int)#1}>(int)"},
        {"misc", "void Kokkos::Impl::hip_parallel_launch_local_memory<Kokkos::Impl::ParallelFor<Step, Policy>>(X)"},
        {"misc", "void Kokkos::Impl::cuda_parallel_launch_constant_memory<Kokkos::Impl::ParallelReduce<PairForce>>()"},
        {"misc", "void amrex::launch_global<256, amrex::ParallelFor<Advance>(Box)::{lambda()#1}>(L)"},
        {"misc", "void thrust::core::_kernel_agent<thrust::__parallel_for::ParallelForAgent<for_each_f<Move>>>(Y)"},
        {"elementwise",
         "void thrust::core::_kernel_agent<ParallelForAgent<thrust::__transform::unary_transform_f<X>>>(Y)"},
        {"sort_scan", "void thrust::core::_kernel_agent<thrust::__scan::InitAgent<X>>(Y)"},
        {"gemm", "void Kokkos::Impl::cuda_parallel_launch_local_memory<ParallelFor<KokkosSparse::SPMV_Functor<X>>>(Y)"},
        {"copy", "void Kokkos::Impl::cuda_parallel_launch_local_memory<ParallelFor<Kokkos::Impl::ViewCopy<X>>>(Y)"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void random_fills_and_plain_words_are_known(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"elementwise", "void gen_sequenced<curandStateXORWOW, float>(X)"},
        {"elementwise", "void rocrand_impl::detail::trampoline_kernel<generate_philox>(X)"},
        {"elementwise", "initRandom(float*)"},
        {"misc", "monte_carlo_pi(curandStateXORWOW*, int*)"},
        {"misc", "random_walk(float*)"},
        {"gemm", "tiled_matrix_multiplication(float*)"},
        {"gemm", "matrixMultiplyShared(float*)"},
        {"gemm", "matrix_vector_product(float*)"},
        {"conv", "convolutionRows(float*)"},
        {"elementwise", "vector_addition(float*)"},
        {"reduce", "dot_product(float*)"},
        {"misc", "update_temperature(float*)"},
        {"misc", "quantum_gate(float2*)"},
        {"misc", "convection_step(float*)"},
    };
    check("default", cases, COUNT_OF(cases));
}

static void the_own_name_comes_before_its_arguments(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"copy", "copy_kernel(GemmParams)"},
        {"elementwise", "add_kernel(ncclComm*)"},
        {"elementwise", "void scal_kernel_val<float>(cublasScalParamsVal<float>)"},
        {"reduce", "void reduce_kernel<cublasGemvTensor<float>>(float*)"},
        {"norm", "void rms_norm_kernel<MoeConfig>(FlashAttnParams)"},
        {"quant", "void quantize_kernel<cutlass::gemm::GemmShape<1, 1, 1>>(ExpertParams)"},
        {"attention", "void run_kernel<FlashAttnFwd>(ncclComm*)"},
        {"attention", "run_kernel(AttentionParams)"},
        {"conv", "void xmma_new::gemm::kernel<xmma_new::implicit_gemm::fprop::Kernel_traits<X>>(P)"},
    };
    check("default", cases, COUNT_OF(cases));
}

/* Each repeats the first of two words that a pattern looks for, and never has the second. */
static void a_very_long_name_is_no_error(void **state)
{
    (void)state;
    static const struct labelled repeated[] = {{"misc", "set_"}, {"copy", "copy_"}, {"misc", "swizzle_"}};
    for (size_t i = 0; i < COUNT_OF(repeated); i++) {
        struct text name = {0};
        while (name.length < 65536)
            text_add(&name, repeated[i].name);
        check("default", &(struct labelled){repeated[i].category, kept(text_take(&name))}, 1);
    }
}

static void llama_has_products_of_experts(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"moe_gemm", "bmm_E4m3_E4m3E4m3_Fp32_t128x8x128_s4_dynBatch_sm100f"},
        {"moe_gemm", "void device_kernel<GemmUniversal<X>>(P)"},
        {"triton_kernel", "triton_poi_fused_bmm_mul_0"},
        {"triton_kernel", "triton_poi_fused_add_moe_forward_0"},
        {"norm", "triton_red_fused_all_reduce_rms_norm_1"},
    };
    for (const char *const *engine = WORDS("vllm", "sglang", "trtllm"); *engine; engine++)
        check(formatted("%s/llama", *engine), cases, COUNT_OF(cases));
    static const char cutlass[] = "void cutlass::device_kernel<cutlass::gemm::kernel::GemmUniversal<X>>(P)";
    check("vllm/llama", &(struct labelled){"moe_gemm", cutlass}, 1);
    check("trtllm/llama", &(struct labelled){"moe_gemm", cutlass}, 1);
    check("sglang/llama", &(struct labelled){"gemm", cutlass}, 1);
}

static void gpt_oss_counts_routing_with_its_experts(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"moe_gemm", "_topk_forward"},
        {"moe_gemm", "_combined_routing_compute"},
        {"moe_gemm", "_combined_routing_memset"},
        {"moe_gemm", "_sum_bitmatrix_rows"},
        {"moe_gemm", "_compute_writeback_idx"},
        {"topk", "gatherTopK"},
    };
    for (const char *const *engine = WORDS("vllm", "sglang", "trtllm"); *engine; engine++)
        check(formatted("%s/gpt-oss", *engine), cases, COUNT_OF(cases));
}

static void zimage_has_categories_of_its_own(void **state)
{
    (void)state;
    static const struct labelled cases[] = {
        {"fp8_deepgemm", "void deep_gemm::sm90_fp8_gemm_1d2d_impl<1u>(float*)"},
        {"fp8_transpose", "void deep_gemm::transpose_fp32<512u>(float const*)"},
        {"fp8_quantize", "per_token_group_quant_8bit_kernel"},
        {"bf16_gemm", "nvjet_tst_128x256_64x4_TNT"},
        {"fp32_gemm", "sm80_xmma_gemm_f32f32_f32f32_f32_tn_n"},
        {"tf32_gemm", "sm90_xmma_gemm_f32f32_tf32f32_f32_tn_n"},
        {"gemm_splitk", "void cublasLt::splitKreduce_kernel<32, 16>(P)"},
        {"flash_attention", "void cutlass::device_kernel<flash::FlashAttnFwdSm90<X>>(P)"},
        {"conv_cudnn", "sm90_xmma_fprop_implicit_gemm_bf16bf16"},
        {"layout_transform", "void nhwcToNchwKernel<float>(P)"},
        {"upsample", "void upsample_nearest2d_out_frame<float>(P)"},
        {"rmsnorm", "void flashinfer::norm::RMSNormKernel<8u>(P)"},
        {"qknorm", "void fused_qknorm_warp<128l>(P)"},
        {"rope", "void flashinfer::BatchQKApplyRotaryPosIdsCosSinCacheKernel<true>(P)"},
        {"silu_gate", "void act_and_mul_kernel<float, &silu_kernel>(P)"},
        {"silu", "void vectorized_elementwise_kernel<4, silu_kernel(I)>(int)"},
        {"groupnorm_vae", "void RowwiseMomentsCUDAKernel<float>(long)"},
        {"softmax", "void softmax_warp_forward<float>(P)"},
        {"tanh", "void vectorized_elementwise_kernel<4, tanh_kernel_cuda(I)>(int)"},
        {"cat_concat", "void CatArrayBatchedCopy<float>(P)"},
        {"fill", "void vectorized_elementwise_kernel<4, FillFunctor<float>>(int)"},
        {"reduce", "void reduce_kernel<512, 1>(P)"},
        {"elementwise", "void vectorized_elementwise_kernel<4, MulFunctor<float>>(int)"},
        {"memops", "[CUDA memset]"},
        {"misc", "mystery"},
    };
    check("sglang/zimage", cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(the_default_set_knows_the_families),
        SANDBOXED(paged_and_linear_attention_are_attention),
        SANDBOXED(products_of_experts_are_moe),
        SANDBOXED(inductor_kernels_are_not_their_neighbours),
        SANDBOXED(a_generic_launch_says_nothing),
        SANDBOXED(random_fills_and_plain_words_are_known),
        SANDBOXED(the_own_name_comes_before_its_arguments),
        SANDBOXED(a_very_long_name_is_no_error),
        SANDBOXED(llama_has_products_of_experts),
        SANDBOXED(gpt_oss_counts_routing_with_its_experts),
        SANDBOXED(zimage_has_categories_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

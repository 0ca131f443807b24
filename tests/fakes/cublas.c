/* As much of cuBLAS as examples/cublas/gemm.rs calls. It works through the driver, on the stream that it
   was given. */
#include <dlfcn.h>
#include <stdlib.h>

struct handle { void *stream; };

int cublasGetProperty(int which, int *out) {
    return *out = (int[]){atoi(getenv("FAKE_CUBLAS_MAJOR")), 1, 2}[which], 0;
}
int cublasCreate_v2(struct handle **out) { return *out = calloc(1, sizeof **out), 0; }
int cublasDestroy_v2(struct handle *handle) { return free(handle), 0; }
int cublasSetStream_v2(struct handle *handle, void *stream) { return handle->stream = stream, 0; }
int cublasGetStream_v2(struct handle *handle, void **out) { return *out = handle->stream, 0; }

#define DRIVER(name, ...) ((int (*)())dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(__VA_ARGS__)

/* Only for matrices of two by two. */
int cublasSgemm_v2(struct handle *handle, int transa, int transb, int m, int n, int k, const float *alpha,
                   const float *a, int lda, const float *b, int ldb, const float *beta, float *c, int ldc) {
    float left[4], right[4], product[4];
    unsigned flags = 0;
    /* The example's stream does not block, and the default one does. */
    if (DRIVER("cuStreamGetFlags", handle->stream, &flags) || flags != 1) return 13;
    if (DRIVER("cuMemcpyDtoH_v2", left, a, sizeof left) || DRIVER("cuMemcpyDtoH_v2", right, b, sizeof right)) return 13;
    for (int i = 0; i < 4; i++) product[i] = *alpha * (left[i % 2] * right[i / 2 * 2] + left[i % 2 + 2] * right[i / 2 * 2 + 1]);
    return DRIVER("cuMemcpyHtoDAsync_v2", c, product, sizeof product, handle->stream) ? 13 : 0;
}

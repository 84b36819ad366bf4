/* Small profiles that can be checked on paper. */
#pragma once

/*  time      1000      2000      3000      4000      5000      6000
 *  GPU 0     [ gemm_big          ]         [ flash   ]
 *                      [ nccl              ]
 *  GPU 1          [ gemm_big          ]         [ gemm_small ]   [copy]
 *
 * Per GPU, 0 is busy for 4000 of 4000 ns and 1 for 3200 of 4700. Merged, 4700 of 5200. */
#define PAPER_TRACE                                                                              \
    "Start (ns),Duration (ns),Device,Strm,Name\n"                                                \
    "1000,2000,NVIDIA L40S (0),7,gemm_big\n"                                                     \
    "1500,2000,NVIDIA L40S (1),7,gemm_big\n"                                                     \
    "2000,2000,NVIDIA L40S (0),20,ncclDevKernel_AllReduce\n"                                     \
    "4000,1000,NVIDIA L40S (0),7,\"void flash::flash_fwd_kernel<Traits<128, float>>(Params)\"\n" \
    "4500,1000,NVIDIA L40S (1),7,gemm_small\n"                                                   \
    "6000,200,NVIDIA L40S (1),13,[CUDA memcpy Device-to-Host]\n"

/* The least of an export's schema, for SQL that goes on to insert rows. */
#define NSYS_TABLES                                                                                            \
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);"                                             \
    "INSERT INTO StringIds VALUES (1, 'sgemm(float *, int)'), (2, 'ncclKernel_AllReduce');"                    \
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER," \
    " globalPid INTEGER, demangledName INTEGER);"
#define ADD_KERNELS "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES "

// ScaLAPACK comes with no header.
#pragma once

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void Cblacs_pinfo(int* rank, int* ranks);
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int cols);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cblacs_barrier(int context, const char* scope);
void Cblacs_exit(int keeps_mpi);
int numroc_(const int* size, const int* block, const int* place, const int* first_place, const int* places);
void pdgemm_(const char* on_a, const char* on_b, const int* m, const int* n, const int* k, const double* alpha,
             const double* a, const int* a_row, const int* a_col, const int* a_layout, const double* b,
             const int* b_row, const int* b_col, const int* b_layout, const double* beta, double* c, const int* c_row,
             const int* c_col, const int* c_layout);
}
// NOLINTEND(readability-identifier-naming)

// Everything that a program needs from eigen_cl.
#pragma once

#include <eigen_cl/device_matrix.hpp>
#include <eigen_cl/error.hpp>
#include <eigen_cl/explain.hpp>
#include <eigen_cl/keep.hpp>
#include <eigen_cl/offload.hpp>
#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

/* pixfuse for C++17: ownership, chained methods, operators and exceptions over the C library.
 *
 *     pxf::Image<uint16_t> raw = pxf::load("depth.png");
 *     double mean = (raw / 1000).keep(0.3, 8).mean()[0];      // each step runs at once
 *
 *     pxf::Pipeline pipeline;
 *     pxf::Value fused = (pipeline.input(raw) / 1000).keep(0.3, 8).mean();
 *     pipeline.run();                                         // one pass
 *     mean = fused.read()[0];
 *
 * Meanings, result types and the rules for threads are those of the C calls underneath. */
#ifndef PIXFUSE_PIXFUSE_HPP
#define PIXFUSE_PIXFUSE_HPP

#include "pixfuse/cxx/image.hpp"
#include "pixfuse/cxx/pipeline.hpp"

#endif

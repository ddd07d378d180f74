/* pixfuse for C++17: typed images, chained methods, operators and exceptions over the C library.
 *
 *     pxf::Image<float> raw("depth.png");
 *     double mean = (raw / 1000).keep(0.3, 8).mean();         // each step runs at once
 *
 *     pxf::Pipeline pipeline;
 *     pxf::Value fused = (pipeline.input(raw) / 1000).keep(0.3, 8).mean();
 *     pipeline.run();                                         // one pass
 *     mean = fused.read();
 *
 * Meanings, result types and the rules for threads are those of the C calls underneath. */
#ifndef PIXFUSE_PIXFUSE_HPP
#define PIXFUSE_PIXFUSE_HPP

#include "pixfuse/cxx/functions.hpp"
#include "pixfuse/cxx/image.hpp"
#include "pixfuse/cxx/pipeline.hpp"
#include "pixfuse/cxx/window.hpp"

#endif

/* Exceptions, devices and streams. Copies of a handle share what it refers to. */
#ifndef PIXFUSE_CXX_DEVICE_HPP
#define PIXFUSE_CXX_DEVICE_HPP

#if __cplusplus < 201703L
#error "pixfuse.hpp needs C++17"
#endif

#include <memory>
#include <stdexcept>
#include <string>

#include "pixfuse/pixfuse.h"

namespace pxf
{

class __attribute__((visibility("default"))) Error : public std::runtime_error
{
  public:
    Error(pxf_status status, const std::string &message) : runtime_error(message), status_(status)
    {
    }

    pxf_status status() const noexcept
    {
        return status_;
    }

  private:
    pxf_status status_;
};

/* Turns the status of any C call into an exception. */
inline void check(pxf_status status)
{
    if (status != PXF_OK)
        throw Error(status, pxf_last_error());
}

class Device
{
  public:
    /* The CPU, with default settings. */
    Device() = default;

    /* As pxf_device_open. */
    explicit Device(const char *name, const pxf_device_params &params = {})
    {
        pxf_device *device = nullptr;
        check(pxf_device_open(name, &params, &device));
        *this = own(device);
    }

    /* Takes over a handle, such as one from pxf_device_adopt_cuda. */
    static Device own(pxf_device *handle)
    {
        Device device;
        device.handle_.reset(handle, [](pxf_device *last) { pxf_device_close(&last); });
        return device;
    }

    /* For a handle that you close yourself, after all that uses it is gone. */
    static Device borrow(pxf_device *handle)
    {
        Device device;
        device.handle_.reset(handle, [](pxf_device * /*last*/) {});
        return device;
    }

    const pxf_device_info &info() const &
    {
        return *pxf_device_describe(get());
    }

    pxf_device_info info() const &&
    {
        return info();
    }

    pxf_device *get() const &
    {
        return handle_.get();
    }

    void get() const && = delete; /* the handle would dangle: give the device a name */

  private:
    friend class AnyImage;
    std::shared_ptr<pxf_device> handle_;
};

class Stream
{
  public:
    /* Borrows the back end's own handle, such as a cudaStream_t. */
    Stream(pxf_stream handle = nullptr) : handle_(std::shared_ptr<void>(), handle)
    {
    }

    /* A new stream. */
    explicit Stream(const Device &device)
    {
        pxf_stream stream = nullptr;
        check(pxf_stream_create(device.get(), &stream));
        handle_.reset(stream, [device](void *last) { pxf_stream_destroy(device.get(), &last); });
    }

    pxf_stream get() const &
    {
        return handle_.get();
    }

    void get() const && = delete; /* the handle would dangle: give the stream a name */

  private:
    std::shared_ptr<void> handle_;
};

} // namespace pxf

#endif

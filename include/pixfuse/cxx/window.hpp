/* Windows and their keys. A program that uses these links with libpixfuse-view.
 *
 *     pxf::Window window("depth", pxf::Show::surface);
 *     while (window.is_open() && pxf::wait(1) != 'q')
 *         window.show(next_frame());
 */
#ifndef PIXFUSE_CXX_WINDOW_HPP
#define PIXFUSE_CXX_WINDOW_HPP

#include "pixfuse/cxx/any_image.hpp"

namespace pxf
{

/* It keeps its options, even if the user closes it and `show` opens it again. */
class Window
{
  public:
    explicit Window(std::string name, ShowOptions options = {})
        : name_(std::move(name)), options_(std::move(options))
    {
        open();
    }

    /* One that was moved from is closed. */
    Window(Window &&other) noexcept
        : name_(std::exchange(other.name_, {})), options_(std::move(other.options_))
    {
    }

    Window &operator=(Window &&other) noexcept
    {
        std::swap(name_, other.name_);
        std::swap(options_, other.options_);
        return *this;
    }

    ~Window()
    {
        close();
    }

    void show(const AnyImage &image, const std::string &caption = {}) const
    {
        if (!is_open())
            open();
        ShowOptions options;
        options.caption = caption.empty() ? options_.caption : caption;
        options.linear = options_.linear;
        image.show(*name_, options);
    }

    /* False once the user has closed it, which `wait` notices. */
    [[nodiscard]] bool is_open() const
    {
        return name_ && pxf_window_is_open(name_->c_str());
    }

    void close() const
    {
        if (name_)
            pxf_window_close(name_->c_str());
    }

  private:
    void open() const
    {
        if (!name_)
            throw Error(PXF_INVALID, "the window was moved from");
        const pxf_show_params params = options_.params(nullptr);
        check(pxf_window_open(name_->c_str(), &params));
    }

    std::optional<std::string> name_;
    ShowOptions options_;
};

/* What `wait` gives, besides the code point of a character. */
namespace key
{
inline constexpr int none = PXF_KEY_NONE, backspace = PXF_KEY_BACKSPACE, tab = PXF_KEY_TAB,
                     enter = PXF_KEY_ENTER, escape = PXF_KEY_ESCAPE, left = PXF_KEY_LEFT,
                     right = PXF_KEY_RIGHT, up = PXF_KEY_UP, down = PXF_KEY_DOWN,
                     home = PXF_KEY_HOME, end = PXF_KEY_END, closed = PXF_KEY_CLOSED;
} // namespace key

/* As pxf_wait: windows respond only during this call. With 0 it waits for as long as it takes. */
inline int wait(int milliseconds = 0)
{
    return pxf_wait(milliseconds);
}

} // namespace pxf

#endif

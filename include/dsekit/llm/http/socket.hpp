#pragma once

// A TCP socket that can turn to TLS. TLS needs OpenSSL 3 and DSEKIT_TLS, both of which the CMake target
// dsekit::tls supplies; without them an https URL is refused.

#include <dsekit/llm/destination.hpp>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#ifdef DSEKIT_TLS
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#endif

namespace dsekit::llm::http {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using ErrorCode = boost::system::error_code;

/// A fault of a connection that another attempt would meet too.
struct Hopeless : std::runtime_error {
    using std::runtime_error::runtime_error;
};

#ifdef DSEKIT_TLS

/// The authorities whose certificates are believed.
struct Trust {
    explicit Trust(const Destination& to) {
        if (!to.base.secure) return;
        context.emplace(asio::ssl::context::tls_client);
        ::SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
        context->set_verify_mode(asio::ssl::verify_peer);
        const std::string& file = to.endpoint.ca_file;
        if (file.empty()) {
            context->set_default_verify_paths();
        } else if (ErrorCode error; context->load_verify_file(file, error)) {
            throw InputError{"ca_file: cannot read certificates in PEM form from ", file};
        }
    }

    std::optional<asio::ssl::context> context;
};

class Tls {
public:
    Tls(Tcp::socket& socket, Trust& trust) : stream_{socket, *trust.context} {}

    asio::ssl::stream<Tcp::socket&>& stream() { return stream_; }

    /// Throws Hopeless unless the server proves to be the host of `url`.
    asio::awaitable<void> shake_hands(const Url& url) {
        SSL* session = stream_.native_handle();
        if (::SSL_set1_host(session, url.host.c_str()) != 1)
            throw Hopeless{"the host's name cannot be checked"};
        if (!url.is_address()) SSL_set_tlsext_host_name(session, url.host.c_str());
        ErrorCode error;
        co_await stream_.async_handshake(asio::ssl::stream_base::client,
                                         asio::redirect_error(asio::use_awaitable, error));
        if (const long verdict = ::SSL_get_verify_result(session); verdict != X509_V_OK)
            throw Hopeless{
                concat("its certificate is not trusted: ", ::X509_verify_cert_error_string(verdict))};
        if (error.category() == asio::error::get_ssl_category())
            throw Hopeless{"TLS failed: " + error.message()};
        if (error) throw boost::system::system_error{error};
    }

private:
    asio::ssl::stream<Tcp::socket&> stream_;
};

#else

struct Trust {
    explicit Trust(const Destination& to) {
        if (to.base.secure) throw InputError{"this program was built without TLS; link it with dsekit::tls"};
    }
};

class Tls {
public:
    Tls(Tcp::socket&, Trust&) {}

    [[noreturn]] static Tcp::socket& stream() { throw Hopeless{"there is no TLS"}; }
    [[noreturn]] static asio::awaitable<void> shake_hands(const Url&) { throw Hopeless{"there is no TLS"}; }
};

#endif

class Socket {
public:
    explicit Socket(const asio::any_io_executor& executor) : tcp_{executor} {}

    Tcp::socket& tcp() { return tcp_; }

    asio::awaitable<void> secure(Trust& trust, const Url& url) {
        return tls_.emplace(tcp_, trust).shake_hands(url);
    }

    asio::awaitable<std::size_t> write(std::string_view bytes, ErrorCode& error) {
        const auto buffer = asio::buffer(bytes);
        auto token = asio::redirect_error(asio::use_awaitable, error);
        return tls_ ? asio::async_write(tls_->stream(), buffer, token)
                    : asio::async_write(tcp_, buffer, token);
    }

    asio::awaitable<std::size_t> read_some(asio::mutable_buffer buffer, ErrorCode& error) {
        auto token = asio::redirect_error(asio::use_awaitable, error);
        return tls_ ? tls_->stream().async_read_some(buffer, token) : tcp_.async_read_some(buffer, token);
    }

private:
    Tcp::socket tcp_;
    std::optional<Tls> tls_;
};

}  // namespace dsekit::llm::http

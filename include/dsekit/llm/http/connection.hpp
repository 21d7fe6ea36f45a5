#pragma once

#include <dsekit/llm/http/message.hpp>
#include <dsekit/llm/http/socket.hpp>

#include <boost/asio/connect.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace dsekit::llm::http {

using Clock = std::chrono::steady_clock;

inline Clock::time_point in_seconds(double seconds) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>{seconds});
}

/// One request and its response, on a connection of their own: a handshake is nothing beside a model's time
/// to answer. Beast's parser is fed by hand, which compiles it once for both kinds of socket and lets the
/// start of a cut response be kept. Redirects are not followed. Use it from one thread.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(const asio::any_io_executor& executor, const Destination& to, Trust& trust)
        : to_{to}, trust_{trust}, resolver_{executor}, socket_{executor}, watchdog_{executor} {}

    asio::awaitable<Response> exchange(const Post& post) {
        Parser parser;
        Response response;
        try {
            co_await open();
            watch(to_.endpoint.idle_timeout_s, "the server was silent for");
            const std::string request = request_text(post);
            co_await round_trip(request, parser);
        } catch (const boost::system::system_error& error) {
            response.fault = concat(stage_, ": ", error.code().message());
        } catch (const Hopeless& error) {
            response.fault = error.what();
            response.hopeless = true;
        }
        watchdog_.cancel();
        if (!aborted_.empty()) response.fault = aborted_;
        if (parser.is_header_done()) {
            response.status = parser.get().result_int();
            for (const auto& field : parser.get())
                response.headers[detail::lowered(field.name_string())] = std::string_view{field.value()};
            response.body = std::move(parser.get().body());
        }
        co_return response;
    }

    /// Makes exchange() end soon, with `why` as the fault.
    void abort(std::string why) {
        aborted_ = std::move(why);
        resolver_.cancel();
        ErrorCode ignored;
        std::ignore = socket_.tcp().close(ignored);
    }

private:
    using Parser = boost::beast::http::response_parser<boost::beast::http::string_body>;
    static constexpr std::uint32_t most_header_bytes = 64U << 10U;
    static constexpr std::uint64_t most_body_mib = 128;

    static void require_success(const ErrorCode& error) {
        if (error) throw boost::system::system_error{error};
    }

    /// Aborts after `seconds` unless it is called again, and at the deadline in any case.
    void watch(double seconds, std::string_view what) {
        const Clock::time_point expiry = std::min(in_seconds(seconds), deadline_);
        if (expiry == deadline_) {
            seconds = to_.endpoint.timeout_s;
            what = "the reply took more than";
        }
        watchdog_.expires_at(expiry);
        watchdog_.async_wait([self = shared_from_this(), seconds, what](const ErrorCode& cancelled) {
            if (!cancelled && self->watchdog_.expiry() <= Clock::now())
                self->abort(concat(what, ' ', seconds, " s"));
        });
    }

    asio::awaitable<void> open() {
        const Url& hop = to_.proxy ? *to_.proxy : to_.base;
        stage_ = concat("cannot connect to ", to_.proxy ? "the proxy " : "", hop.host_and_port());
        watch(to_.endpoint.connect_timeout_s, "no connection was made within");
        const std::string port = concat(hop.port);
        const auto addresses = co_await resolver_.async_resolve(hop.host, port, asio::use_awaitable);
        if (!aborted_.empty()) require_success(asio::error::operation_aborted);
        co_await asio::async_connect(socket_.tcp(), addresses, asio::use_awaitable);
        if (to_.proxy && to_.base.secure) co_await tunnel();
        if (to_.base.secure) co_await socket_.secure(trust_, to_.base);
        stage_ = "the connection was lost";
    }

    asio::awaitable<void> tunnel() {
        const std::string server = to_.base.host_and_port();
        const std::string request =
            concat("CONNECT ", server, " HTTP/1.1\r\nHost: ", server, "\r\n", proxy_header(), "\r\n");
        Parser parser;
        parser.skip(true);
        co_await round_trip(request, parser);
        const unsigned status = parser.get().result_int();
        if (status / 100 == 2) co_return;
        stage_ = concat("the proxy ", to_.proxy->host_and_port(), " answered HTTP ", status);
        if (status < 500) throw Hopeless{stage_};
        require_success(asio::error::host_unreachable);
    }

    std::string proxy_header() const {
        if (to_.proxy->credentials.empty()) return "";
        return concat("Proxy-Authorization: ", basic_authorization(*to_.proxy), "\r\n");
    }

    std::string request_text(const Post& post) const {
        const bool relayed = to_.proxy && !post.url.secure;
        std::string text = concat("POST ", relayed ? post.url.origin() : "", post.url.target(),
                                  " HTTP/1.1\r\nHost: ", post.url.authority(),
                                  "\r\nUser-Agent: dsekit\r\nConnection: close\r\n",
                                  "Content-Type: application/json\r\nContent-Length: ", post.body.size(),
                                  "\r\n", relayed ? proxy_header() : "");
        for (const auto& [name, value] : post.headers) text += concat(name, ": ", value, "\r\n");
        return concat(text, "\r\n", post.body);
    }

    asio::awaitable<void> round_trip(std::string_view request, Parser& parser) {
        parser.eager(true);
        parser.header_limit(most_header_bytes);
        parser.body_limit(most_body_mib << 20U);
        // A server may refuse a request before it has all of it, so a failed write is left to the read.
        ErrorCode error;
        co_await socket_.write(request, error);
        std::string unread;
        std::string block(16U << 10U, '\0');
        while (!parser.is_done()) {
            const std::size_t count = co_await socket_.read_some(asio::buffer(block), error);
            if (error && parser.is_header_done() && parser.need_eof()) co_return;
            require_success(error);
            watch(to_.endpoint.idle_timeout_s, "the server was silent for");
            feed(parser, unread.append(block, 0, count));
        }
    }

    static void feed(Parser& parser, std::string& unread) {
        while (!unread.empty() && !parser.is_done()) {
            ErrorCode error;
            unread.erase(0, parser.put(asio::const_buffer{unread.data(), unread.size()}, error));
            if (error == boost::beast::http::error::need_more && unread.size() <= most_header_bytes) return;
            if (error == boost::beast::http::error::body_limit) {
                parser.get().body() = {};
                throw Hopeless{concat("the response is longer than ", most_body_mib, " MiB")};
            }
            if (error == boost::beast::http::error::need_more)
                error = boost::beast::http::error::header_limit;
            if (error) throw Hopeless{"the response is not HTTP: " + error.message()};
        }
    }

    const Destination& to_;
    Trust& trust_;
    Tcp::resolver resolver_;
    Socket socket_;
    asio::steady_timer watchdog_;
    Clock::time_point deadline_ = in_seconds(to_.endpoint.timeout_s);
    std::string stage_;    ///< What a fault of the socket would mean now.
    std::string aborted_;  ///< Why, if it was.
};

}  // namespace dsekit::llm::http

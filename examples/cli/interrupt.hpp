#pragma once

#include <boost/asio/signal_set.hpp>
#include <boost/asio/thread_pool.hpp>

#include <csignal>
#include <iostream>
#include <stop_token>

namespace cli {

/// Turns the first Ctrl-C or SIGTERM into a stop request. A second one ends the process at once.
class Interrupt {
public:
    Interrupt() {
        signals_.async_wait([this](const boost::system::error_code& error, int) {
            if (error) return;
            signals_.clear();
            source_.request_stop();
            std::cerr << "\nStopping; interrupt again to quit at once.\n";
        });
    }
    Interrupt(const Interrupt&) = delete;
    Interrupt& operator=(const Interrupt&) = delete;
    ~Interrupt() {
        thread_.stop();
        thread_.join();
    }

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    boost::asio::thread_pool thread_{1};
    boost::asio::signal_set signals_{thread_, SIGINT, SIGTERM};
};

}  // namespace cli

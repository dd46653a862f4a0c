#include "ui/feeds/prometheus/http_fetch.h"

#include <QEventLoop>
#include <QNetworkReply>
#include <QSslConfiguration>
#include <QSslSocket>
#include <fmt/format.h>

namespace loadline::ui {
namespace {

constexpr int maxRedirects = 5;
/// A little over the two minutes after which Prometheus gives up on a query itself, and says so.
constexpr int timeoutSeconds = 130;
constexpr qint64 pieceSize = 1 << 20;

QByteArray formOf(const prometheus::RangeQuery& query)
{
    const auto encoded = [](const std::string& text) { return QByteArray::fromStdString(text).toPercentEncoding(); };
    return "query=" + encoded(query.query) + "&start=" + encoded(query.start) + "&end=" + encoded(query.end) +
           "&step=" + encoded(query.step);
}

bool sameOrigin(const QUrl& one, const QUrl& other)
{
    const int usualPort = one.scheme() == "https" ? 443 : 80;
    return one.scheme() == other.scheme() && one.host() == other.host() && one.port(usualPort) == other.port(usualPort);
}

class HttpClient {
public:
    HttpClient(PrometheusServer server, std::stop_token stop) : server_(std::move(server)), stop_(std::move(stop))
    {
        request_.setHeader(QNetworkRequest::ContentTypeHeader, "application/x-www-form-urlencoded");
        request_.setHeader(QNetworkRequest::UserAgentHeader, "Loadline");
        request_.setAttribute(QNetworkRequest::RedirectPolicyAttribute, QNetworkRequest::ManualRedirectPolicy);
        request_.setTransferTimeout(timeoutSeconds * 1000);
        request_.setDecompressedSafetyCheckThreshold(-1); // Flat series compress as well as a bomb; see `largestReply`.
        if (!server_.token.isEmpty()) {
            request_.setRawHeader("Authorization", "Bearer " + server_.token);
        }
        if (server_.url.scheme() == "https") {
            secure();
        }
    }

    prometheus::HttpReply ask(const prometheus::RangeQuery& query)
    {
        QUrl url = server_.url;
        url.setPath(url.path() + "/api/v1/query_range");
        for (int redirects = 0; redirects <= maxRedirects; ++redirects) {
            request_.setUrl(url);
            const std::unique_ptr<QNetworkReply> reply(network_.post(request_, formOf(query)));
            std::string body = await(*reply);
            const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
            if (status / 100 != 3) {
                return {status, withoutToken(std::move(body), status)};
            }
            url = url.resolved(reply->attribute(QNetworkRequest::RedirectionTargetAttribute).toUrl());
            if (!sameOrigin(url, server_.url)) {
                const QString where = url.toString(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery |
                                                   QUrl::RemoveFragment | QUrl::FullyEncoded);
                throw Failure(fmt::format("the server redirects to {}. If that is Prometheus, give its address instead",
                                          where.toStdString()));
            }
        }
        throw Failure("the server redirects without end");
    }

private:
    void secure()
    {
        if (!QSslSocket::supportsSsl()) {
            throw Failure("Qt has no TLS here: its OpenSSL plugin or OpenSSL itself is missing");
        }
        QSslConfiguration tls = request_.sslConfiguration();
        tls.setPeerVerifyMode(QSslSocket::VerifyPeer);
        if (!server_.authorities.isEmpty()) {
            const auto certificates = QSslCertificate::fromData(server_.authorities);
            if (certificates.isEmpty()) {
                throw Failure("the CA file holds no certificate in PEM form");
            }
            tls.setCaCertificates(certificates);
        }
        request_.setSslConfiguration(tls);
    }

    std::string await(QNetworkReply& reply) const
    {
        std::string body;
        QString distrust;
        QEventLoop loop;
        const auto take = [&] {
            while (body.size() <= prometheus::largestReply && reply.bytesAvailable() > 0) {
                const QByteArray piece = reply.read(pieceSize);
                if (piece.isEmpty()) {
                    break;
                }
                body.append(piece.constData(), static_cast<std::size_t>(piece.size()));
            }
            if (body.size() > prometheus::largestReply) {
                loop.quit();
            }
        };
        reply.setReadBufferSize(pieceSize);
        QObject::connect(&reply, &QNetworkReply::readyRead, &loop, take);
        QObject::connect(&reply, &QNetworkReply::finished, &loop, &QEventLoop::quit);
        QObject::connect(&reply, &QNetworkReply::sslErrors, &loop,
                         [&](const QList<QSslError>& errors) { distrust = errors.value(0).errorString(); });
        const std::stop_callback onStop(
            stop_, [&loop] { QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection); });
        loop.exec();
        if (stop_.stop_requested()) {
            throw Failure("the reading was cancelled");
        }
        take();
        if (body.size() > prometheus::largestReply) {
            throw prometheus::TooMuch("the answer is larger than the limit of 64 MiB");
        }
        if (!distrust.isEmpty()) {
            throw Failure(
                fmt::format("the server's certificate is not trusted: {}. If your site has its own authority, "
                            "give its CA file",
                            distrust.toStdString()));
        }
        checkTransfer(reply);
        return body;
    }

    static void checkTransfer(const QNetworkReply& reply)
    {
        const auto error = reply.error();
        if (error == QNetworkReply::OperationCanceledError || error == QNetworkReply::TimeoutError) {
            throw Failure("the server did not answer in time");
        }
        if (error == QNetworkReply::SslHandshakeFailedError) {
            throw Failure(reply.errorString().toStdString() + ". If the server has no TLS, write http://");
        }
        const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
        if (status == 0 || (status == 200 && error != QNetworkReply::NoError)) {
            throw Failure(reply.errorString().toStdString());
        }
    }

    /// A proxy's error page can quote the request's headers. Short tokens would match the data by chance.
    std::string withoutToken(std::string body, int status) const
    {
        const std::string token = server_.token.toStdString();
        const std::string secret = status != 200 || token.size() >= 16 ? token : "Bearer " + token;
        for (auto at = body.find(secret); !token.empty() && at != std::string::npos;
             at = body.find(secret, at + secret.size())) {
            body.replace(at, secret.size(), secret.size(), '*');
        }
        return body;
    }

    PrometheusServer server_;
    std::stop_token stop_;
    QNetworkAccessManager network_;
    QNetworkRequest request_;
};

} // namespace

prometheus::Fetch makeHttpFetch(const PrometheusServer& server, const std::stop_token& stop)
{
    return [client = std::make_shared<HttpClient>(server, stop)](const prometheus::RangeQuery& query) {
        return client->ask(query);
    };
}

} // namespace loadline::ui

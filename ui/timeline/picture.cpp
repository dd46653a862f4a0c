#include "ui/timeline/picture.h"

#include "ui/timeline/chart/track_plot.h"

#include <QBuffer>
#include <QImage>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace loadline::ui {

QByteArray encodePicture(PictureFormat format, QSize size, int dotsPerInch, const QString& title,
                         const std::function<void(PlotPainter&)>& paint)
{
    const auto paintOn = [&](QPaintDevice& device) {
        PlotPainter painter(device);
        paint(painter);
    };
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    switch (format) {
    case PictureFormat::Png: {
        constexpr int sharpness = 2;
        QImage image(size * sharpness, QImage::Format_RGB32);
        image.setDevicePixelRatio(sharpness);
        image.setText(QStringLiteral("Title"), title);
        paintOn(image);
        image.save(&file, "PNG");
        break;
    }
    case PictureFormat::Svg: {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(dotsPerInch);
        svg.setSize(size);
        svg.setViewBox(QRect({}, size));
        svg.setTitle(title.toHtmlEscaped()); // Qt 6.4 writes it as it is.
        svg.setDescription(QStringLiteral("Loadline"));
        paintOn(svg);
        break;
    }
    case PictureFormat::Pdf: {
        QPdfWriter pdf(&file);
        pdf.setResolution(dotsPerInch);
        pdf.setPageSize(QPageSize(QSizeF(size) / dotsPerInch, QPageSize::Inch, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        pdf.setTitle(title);
        pdf.setCreator(QStringLiteral("Loadline"));
        paintOn(pdf);
        break;
    }
    }
    return file.data();
}

} // namespace loadline::ui

#include "ui/dialogs/launch/launch_request.h"

#include "ui/theme/text.h"

#include <QCoreApplication>
#include <QDir>
#include <QRegularExpression>

namespace loadline::ui {
namespace {

using Field = BadRequest::Field;

struct Text {
    Q_DECLARE_TR_FUNCTIONS(LaunchRequest)
};

std::string bytes(const QString& text)
{
    return QFile::encodeName(text).toStdString();
}

bool startsWithAssignment(const QString& text)
{
    static const QRegularExpression pattern("^[A-Za-z_][A-Za-z0-9_]*=");
    return text.contains(pattern);
}

/// Whether a shell would put something else in place of what starts at `at`.
bool isSubstitution(const QString& text, qsizetype at)
{
    const QChar next = at + 1 < text.size() ? text[at + 1] : QChar(u' ');
    return text[at] == u'`' ||
           (text[at] == u'$' && (next.isLetterOrNumber() || QStringView(u"_{(@*#?$!").contains(next)));
}

/// Follows "Quoting" in POSIX's Shell Command Language.
class WordReader {
public:
    explicit WordReader(QString text) : text_(std::move(text)) {}

    /// Moves to the next word; false if there is none.
    bool advance()
    {
        while (at_ < text_.size()) {
            if (rest().startsWith(u"\\\n")) {
                ++at_;
            } else if (!isBlank(text_[at_])) {
                return true;
            } else if (text_[at_] == u'\n' && !rest().trimmed().isEmpty() && !text_.left(at_).trimmed().isEmpty()) {
                throw BadRequest(Text::tr("There is more than one line. End each with \\ to join them."),
                                 Field::Command, at_);
            }
            ++at_;
        }
        return false;
    }

    bool atAssignment() const { return startsWithAssignment(rest()); }

    QString read()
    {
        QString word = atAssignment() ? rest().section(u'=', 0, 0) + u'=' : QString();
        at_ += word.size();
        if (word.isEmpty() && text_[at_] == u'#') {
            refuseShellSyntax();
        }
        if (rest().startsWith(u'~') && (at_ + 1 == text_.size() || text_[at_ + 1] == u'/' || isBlank(text_[at_ + 1]))) {
            word += QDir::homePath();
            ++at_;
        }
        for (; at_ < text_.size() && !isBlank(text_[at_]); ++at_) {
            const QChar character = text_[at_];
            if (character == u'\'' || character == u'"') {
                word += readQuoted(character);
            } else if (character == u'\\') {
                word += readEscaped();
            } else if (QStringView(u"|&;<>()*").contains(character) || isSubstitution(text_, at_)) {
                refuseShellSyntax();
            } else {
                word += character;
            }
        }
        return word;
    }

private:
    static bool isBlank(QChar character) { return QStringView(u" \t\n\r").contains(character); }
    QString rest() const { return text_.mid(at_); }

    QString readEscaped()
    {
        if (++at_ == text_.size()) {
            throw BadRequest(Text::tr("Nothing follows the \\ at the end."), Field::Command, at_ - 1);
        }
        return text_[at_] == u'\n' ? QString() : QString(text_[at_]);
    }

    QString readQuoted(QChar quote)
    {
        const qsizetype opening = at_;
        const bool weak = quote == u'"';
        QString quoted;
        for (++at_; at_ < text_.size(); ++at_) {
            if (text_[at_] == quote) {
                return quoted;
            }
            if (weak && isSubstitution(text_, at_)) {
                refuseShellSyntax();
            }
            const bool escapes = weak && text_[at_] == u'\\' && at_ + 1 < text_.size() &&
                                 QStringView(u"$`\"\\\n").contains(text_[at_ + 1]);
            quoted += escapes ? readEscaped() : QString(text_[at_]);
        }
        throw BadRequest(Text::tr("The quote %1 is not closed.").arg(quote), Field::Command, opening);
    }

    [[noreturn]] void refuseShellSyntax() const
    {
        throw BadRequest(Text::tr("“%1” needs a shell, and none runs this command. Write sh -c '…' around the command, "
                                  "or single quotes around the “%1” to pass it as it is.")
                             .arg(text_[at_]),
                         Field::Command, at_);
    }

    QString text_;
    qsizetype at_ = 0;
};

std::string folderOf(const QString& typed)
{
    const QFileInfo folder(typed.trimmed().isEmpty() ? QDir::currentPath() : expandHome(typed.trimmed()));
    const QString problem = !folder.exists()         ? Text::tr("The folder %1 does not exist.")
                            : !folder.isDir()        ? Text::tr("%1 is not a folder.")
                            : !folder.isExecutable() ? Text::tr("You may not enter the folder %1.")
                                                     : QString();
    if (!problem.isEmpty()) {
        throw BadRequest(problem.arg(folder.filePath()), Field::Folder, 0);
    }
    return bytes(folder.absoluteFilePath());
}

/// `line` is trimmed, and is neither empty nor a comment.
std::string variableOf(QString line, qsizetype number, qsizetype position)
{
    const auto refuse = [&](const QString& why) { throw BadRequest(why.arg(number), Field::Environment, position); };
    if (line.startsWith(u"export ")) {
        line = line.section(u' ', 1).trimmed();
    }
    if (!startsWithAssignment(line)) {
        refuse(Text::tr("Line %1 of the environment is not NAME=value, with a name of letters, digits and _."));
    }
    const QString value = line.section(u'=', 1);
    const bool quoted = value.startsWith(u'\'') || value.startsWith(u'"');
    if (quoted && (value.size() < 2 || value.back() != value.front())) {
        refuse(Text::tr("The quote in line %1 of the environment is not closed at the end of the line."));
    }
    for (qsizetype at = 0; at < value.size() && value.front() != u'\''; ++at) {
        if (isSubstitution(value, at)) {
            refuse(Text::tr("Line %1 of the environment needs a shell to fill in its value. Write the value out, or "
                            "put it in single quotes to pass it as it is."));
        }
    }
    return bytes(line.section(u'=', 0, 0) + u'=' + (quoted ? value.mid(1, value.size() - 2) : expandHome(value)));
}

} // namespace

DetachedCommand interpret(const LaunchRequest& request)
{
    DetachedCommand command;
    for (WordReader reader(request.command); reader.advance();) {
        auto& list = command.words.empty() && reader.atAssignment() ? command.variables : command.words;
        list.push_back(bytes(reader.read()));
    }
    if (command.words.empty() || command.words.front().empty()) {
        throw BadRequest(Text::tr("Type the command to launch."), Field::Command, request.command.size());
    }
    command.folder = folderOf(request.folder);

    std::vector<std::string> variables;
    qsizetype position = 0;
    qsizetype number = 1;
    for (const QString& line : request.environment.split(u'\n')) {
        if (const QString trimmed = line.trimmed(); !trimmed.isEmpty() && !trimmed.startsWith(u'#')) {
            variables.push_back(variableOf(trimmed, number, position));
        }
        position += line.size() + 1;
        ++number;
    }
    command.variables.insert(command.variables.begin(), variables.begin(), variables.end()); // The last one wins.
    return command;
}

} // namespace loadline::ui

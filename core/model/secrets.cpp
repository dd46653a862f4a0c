#include "core/model/secrets.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace loadline {
namespace {

using namespace std::string_view_literals;

/// A set of bytes. <cctype> would depend on the locale.
class CharSet {
public:
    constexpr explicit CharSet(std::string_view members) { add(members); }
    constexpr CharSet with(std::string_view more) const
    {
        CharSet set = *this;
        set.add(more);
        return set;
    }
    constexpr bool operator()(char c) const { return members_[static_cast<unsigned char>(c)]; }

    /// The first position from `from` on that holds no member, or the size.
    std::size_t skip(std::string_view text, std::size_t from = 0) const
    {
        while (from < text.size() && (*this)(text[from])) {
            ++from;
        }
        return from;
    }
    /// The first position from `from` on that holds a member, or the size.
    std::size_t find(std::string_view text, std::size_t from = 0) const
    {
        while (from < text.size() && !(*this)(text[from])) {
            ++from;
        }
        return from;
    }
    bool anyIn(std::string_view text) const { return find(text) < text.size(); }
    bool allOf(std::string_view text) const { return skip(text) == text.size(); }

private:
    constexpr void add(std::string_view members)
    {
        for (const char c : members) {
            members_[static_cast<unsigned char>(c)] = true;
        }
    }

    std::array<bool, 256> members_{};
};

namespace chars {
constexpr auto capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"sv;
constexpr auto digits = "0123456789"sv;
constexpr CharSet upper(capitals);
constexpr CharSet lower("abcdefghijklmnopqrstuvwxyz");
constexpr CharSet digit(digits);
constexpr CharSet letter = lower.with(capitals);
constexpr CharSet alphanumeric = letter.with(digits);
constexpr CharSet name = alphanumeric.with("_.-");
constexpr CharSet keyText = alphanumeric.with("_-");
constexpr CharSet count = digit.with(".");
constexpr CharSet variable = upper.with(digits).with("_{}");
constexpr CharSet optionName = lower.with("-_");
constexpr CharSet blank(" \t\r\n");
constexpr CharSet wordEnd = blank.with("\0"sv);
constexpr CharSet quote("\"'");
constexpr CharSet quoting = quote.with("\\");
constexpr CharSet nameCloser = quoting.with("]");
constexpr CharSet valueCloser = quoting.with(",;&|)]}");
constexpr CharSet afterQuote = wordEnd.with("\"'\\,;&|)]}>");
constexpr CharSet listSeparator(",;&");
constexpr CharSet urlEnd = wordEnd.with("\"");
constexpr CharSet authorityEnd = urlEnd.with("/");
constexpr CharSet passwordEnd = authorityEnd.with("@:,=\\");
} // namespace chars

/// No name, and no start of a value that decides anything, is longer. The bound keeps the time linear.
constexpr std::size_t maxLookahead = 128;

/// `list` has a space between its words.
bool isListed(std::string_view word, std::string_view list)
{
    for (auto at = list.find(word); !word.empty() && at != std::string_view::npos; at = list.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
            return true;
        }
    }
    return false;
}

std::string asciiLowered(std::string_view text)
{
    std::string lowered(text);
    for (char& c : lowered) {
        c = chars::upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lowered;
}

/// The words of --hf-token, wandb.apiKey or PGPASSWORD2, in lower case and without digits.
std::vector<std::string> wordsOfName(std::string_view name)
{
    static constexpr std::array endings{"password"sv, "passwd"sv, "pass"sv, "secret"sv, "token"sv, "key"sv, "keys"sv};
    std::vector<std::string> words;
    for (std::size_t at = chars::letter.find(name); at < name.size();) {
        const std::size_t end = chars::lower.skip(name, chars::upper.skip(name, at));
        std::string word = asciiLowered(name.substr(at, end - at));
        const auto ending = std::ranges::find_if(endings, [&](auto each) { return word.ends_with(each); });
        if (ending != endings.end() && word != *ending) {
            words.push_back(word.substr(0, word.size() - ending->size()));
            word = *ending;
        }
        words.push_back(std::move(word));
        at = chars::letter.find(name, end);
    }
    return words;
}

/// What a name says of its value.
enum class Secrecy { None, IfRandom, UnlessCount, Always };

/// In machine learning most tokens are pieces of text, and most keys name a column.
Secrecy secrecyOfName(std::string_view name)
{
    constexpr auto secrets = "password passwords passwd passphrase passcode secret credential credentials"sv;
    constexpr auto secretsIfLast = "pass pw pwd passin passout secrets creds auth authorization bearer cookie "
                                   "cookies jwt psk otp webhook hft"sv;
    constexpr auto ofAccess = "api access auth secret private license licence master encryption signing account app "
                              "admin client consumer subscription service session shared storage refresh bearer hf hub "
                              "huggingface github gh gitlab wandb comet neptune openai anthropic aws azure ngc"sv;
    constexpr auto ofText = "eos bos pad padding unk sep cls mask eod eot eoi boi stop start end begin special max min "
                            "num n per first last next new image img video audio blank placeholder initializer "
                            "instance class modifier trigger prefix suffix think tik one two single multi second "
                            "forward backward render by com low high band"sv;
    constexpr auto aboutSecret = "file files path dir env var name id ids type len length size stdin fd url uri ttl "
                                 "timeout header command cmd helper store method mode policy dim"sv;

    const auto words = wordsOfName(name);
    if (words.empty() || isListed(words.front(), "no ask") ||
        (isListed(words.back(), aboutSecret) && !asciiLowered(name).ends_with("access_key_id"))) {
        return Secrecy::None;
    }
    Secrecy secrecy = Secrecy::None;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string& word = words[index];
        const std::string_view before = index > 0 ? std::string_view(words[index - 1]) : "";
        const bool last = index + 1 == words.size();
        const bool tokenOrKey = isListed(word, "token key tokens keys");
        if (isListed(word, secrets) || (tokenOrKey && isListed(before, ofAccess))) {
            return word == "tokens" ? Secrecy::UnlessCount : Secrecy::Always;
        }
        if ((word == "token" || word == "pass") && isListed(before, ofText)) {
            continue;
        }
        const bool variable = name.ends_with("_KEY") && !name.starts_with('-');
        const bool bareToken = word == "token" && (index == 0 || name.ends_with(".token"));
        if (last && (bareToken || isListed(word, secretsIfLast) || (word == "key" && (index == 0 || variable)))) {
            return Secrecy::Always;
        }
        if (last && isListed(word, "token pat sas")) { // --max_input_token 4096
            return Secrecy::UnlessCount;
        }
        if (tokenOrKey || (last && isListed(word, "sig signature login"))) {
            secrecy = Secrecy::IfRandom;
        }
    }
    return secrecy;
}

/// Whether `text` has a stretch of letters and digits that no word has: `minSize` of both mixed, or 24 of any.
bool looksRandom(std::string_view text, std::size_t minSize)
{
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view stretch = text.substr(at, chars::alphanumeric.skip(text, at) - at);
        if (stretch.size() >= 24 ||
            (stretch.size() >= minSize && chars::digit.anyIn(stretch) && chars::letter.anyIn(stretch))) {
            return true;
        }
        at += stretch.size() + 1;
    }
    return false;
}

/// A switch, a variable that a shell has yet to expand, a key's file or a tokenizer's <s>.
bool isHarmlessValue(std::string_view value)
{
    const bool path = value.starts_with('/') || value.starts_with("./") || value.starts_with("~/");
    return isListed(asciiLowered(value), "true false none null yes no on off") ||
           (value.size() > 1 && value.starts_with('$') && !chars::digit(value[1]) &&
            chars::variable.allOf(value.substr(1))) ||
           (path && value.find('.') != std::string_view::npos && !looksRandom(value, 16)) || value == "<s>" ||
           value == "</s>" || value.starts_with("<|");
}

/// The prefixes that services give their tokens so that scanners can find them.
bool isKnownToken(std::string_view word)
{
    static constexpr std::array plain{"hf_"sv,  "api_org_"sv, "ghp_"sv,  "gho_"sv,        "ghu_"sv,     "ghs_"sv,
                                      "ghr_"sv, "gsk_"sv,     "r8_"sv,   "github_pat_"sv, "sk_live_"sv, "npm_"sv,
                                      "xai-"sv, "dapi"sv,     "pplx-"sv, "tskey-"sv};
    // These can have - and _ anywhere. eyJ is {" in Base64, as a JSON Web Token starts.
    static constexpr std::array base64{"sk-"sv,       "glpat-"sv,   "xoxb-"sv, "xoxp-"sv, "xapp-"sv,
                                       "nvapi-"sv,    "AIza"sv,     "ya29."sv, "hvs."sv,  "dckr_pat_"sv,
                                       "wandb_v1_"sv, "pypi-AgE"sv, "eyJ"sv};
    constexpr std::size_t minSize = 20;
    if (word.size() < minSize) {
        return false;
    }
    const auto hasPrefix = [&](std::span<const std::string_view> prefixes) {
        return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
    };
    const bool awsKeyId = (word.starts_with("AKIA") || word.starts_with("ASIA")) && word.size() == minSize &&
                          chars::alphanumeric.allOf(word);
    return awsKeyId || (hasPrefix(plain) && looksRandom(word, 16)) ||
           (hasPrefix(base64) && (looksRandom(word, 12) || chars::upper.anyIn(word.substr(4))));
}

/// An option whose name does not tell that it takes a secret.
struct SecretOption {
    std::string_view programs;
    std::string_view options;
    bool onlyAttached = false; ///< -pSECRET, while -p alone asks for it.
    bool bundled = false;      ///< It may come last among other letters: -sSLu.
};

constexpr auto secretOptions = std::to_array<SecretOption>({
    {"curl", "-u -U -b --user --proxy-user", false, true},
    {"sshpass login mongo mongosh mongodump mongorestore", "-p"},
    {"mysql mysqldump mysqladmin mariadb 7z 7za rar unrar", "-p", true},
    {"redis-cli http", "-a"},
    {"zip unzip ipmitool sqlcmd mosquitto_pub mosquitto_sub", "-P"},
    {"openssl", "-k -K"},
    {"smbclient", "-U --user"},
    {"sqlplus sqlldr expdp impdp", ""},
});

/// One pass over the text, from name to name. Each scan function looks at what follows name_.
class SecretScanner {
public:
    explicit SecretScanner(std::string_view text) : text_(text) {}

    std::string masked() &&
    {
        while ((start_ = chars::name.find(text_, next_)) < text_.size()) {
            if (text_.substr(next_, start_ - next_).find_first_of(";|&") != std::string_view::npos) {
                program_ = nullptr;
            }
            previous_ = name_;
            next_ = chars::name.skip(text_, start_);
            name_ = text_.substr(start_, next_ - start_);
            if (isKnownToken(name_)) {
                mask(start_, next_);
            } else if (text_.substr(next_).starts_with("://")) {
                scanUrl();
            } else if (name_.size() <= maxLookahead && !scanProgramOption() && !scanNamedValue()) {
                scanBareLogin();
            }
        }
        return std::move(output_.append(text_.substr(copied_)));
    }

private:
    char at(std::size_t position) const { return position < text_.size() ? text_[position] : '\0'; }
    char before(std::size_t position) const { return position > 0 ? text_[position - 1] : '\0'; }
    std::size_t argumentEnd(std::size_t from) const { return std::min(text_.find('\0', from), text_.size()); }

    bool mask(std::size_t from, std::size_t to)
    {
        if (from >= to) {
            return false;
        }
        output_.append(text_.substr(copied_, from - copied_)).append("***");
        next_ = copied_ = to;
        return true;
    }

    /// The start of the word at `from`, without the quotes and brackets that close behind it.
    std::string_view peek(std::size_t from) const
    {
        std::string_view word = text_.substr(from, maxLookahead);
        word = word.substr(0, chars::wordEnd.find(word));
        while (word.size() > 1 && chars::valueCloser(word.back())) {
            word.remove_suffix(1);
        }
        return word;
    }

    void scanUrl()
    {
        const std::size_t from = next_ + "://"sv.size();
        const std::string_view authority = text_.substr(from, chars::authorityEnd.find(text_, from) - from);
        std::size_t end = from;
        while (!chars::urlEnd(at(end)) && !text_.substr(end).starts_with("://")) {
            ++end;
        }
        const std::string_view url = text_.substr(from, end - from);
        const std::size_t colon = authority.find(':');
        std::size_t loginSize = authority.rfind('@');
        if (loginSize == std::string_view::npos && colon != std::string_view::npos && !authority.starts_with('[')) {
            // People leave the slashes of an AWS key unescaped. What follows the colon is then no port.
            const std::string_view port = authority.substr(colon + 1);
            loginSize = !port.empty() && chars::digit.allOf(port) ? loginSize : url.find('@');
        } else if (colon < loginSize && authority.find_first_of(".:", loginSize) == std::string_view::npos) {
            // With no domain or port, what looks like the host may be more of the password: me:p@ss/word@db.
            loginSize = url.rfind('@');
        }
        if (loginSize != std::string_view::npos) {
            // A login with no password is a token, but for these.
            const bool user = colon > loginSize && isListed(name_, "ssh sftp scp rsync abfs abfss wasb wasbs");
            if (!user && !text_.substr(from + loginSize).starts_with("@sha256:")) {
                mask(from, from + loginSize);
            }
        }
        for (const auto hook :
             {"hooks.slack.com/services/"sv, "discord.com/api/webhooks/"sv, "api.telegram.org/bot"sv}) {
            if (url.starts_with(hook) && next_ < from) {
                mask(from + hook.size(), wordEnd(from + hook.size()));
            }
        }
    }

    /// user:password@host, as proxies and databases take it, or Oracle's user/password@host.
    void scanBareLogin()
    {
        if (program_ != nullptr && isListed("sqlplus", program_->programs) && at(next_) == '/' &&
            (chars::afterQuote(before(start_)) || asciiLowered(previous_) == "userid")) {
            mask(start_, wordEnd(next_));
            return;
        }
        if (at(next_) != ':' || before(start_) == '/') { // Not org/model:v1@main.
            return;
        }
        const std::size_t end = chars::passwordEnd.find(text_, next_ + 1);
        if (at(end) == '@' && end > next_ + 1) {
            const std::string_view host = text_.substr(end + 1, chars::name.skip(text_, end + 1) - end - 1);
            if (host.size() > 1 && !chars::digit.allOf(host) && host != "sha256") { // Not recall@10, nor an image.
                mask(start_, end);
            }
        }
    }

    bool scanProgramOption()
    {
        if (!name_.starts_with('-')) {
            const std::string_view program = name_.substr(0, name_.rfind(".exe"));
            const auto known = std::ranges::find_if(
                secretOptions, [&](const SecretOption& each) { return isListed(program, each.programs); });
            if (known != secretOptions.end() && chars::afterQuote(at(next_))) {
                program_ = &*known;
            } else if (name_ == "ssh") { // Its -p is a port, also after `sshpass -e`.
                program_ = nullptr;
            } else if (program_ != nullptr && isListed("login", program_->programs) && name_.size() >= 32 &&
                       looksRandom(name_, 32)) { // wandb login --relogin KEY
                return mask(start_, next_);
            }
            return false;
        }
        const std::string_view option = name_.starts_with("--") ? name_ : name_.substr(0, 2);
        if (program_ == nullptr) {
            return false;
        }
        if (!isListed(option, program_->options)) {
            return program_->bundled && chars::letter.allOf(name_.substr(1)) &&
                   isListed(std::string{'-', name_.back()}, program_->options) && scanNextWord(next_, Secrecy::Always);
        }
        const std::size_t end = start_ + option.size();
        if (!chars::wordEnd(at(end))) {
            return scanValue(end + (at(end) == '=' ? 1 : 0), Secrecy::Always, enclosure());
        }
        return !program_->onlyAttached && scanNextWord(end, Secrecy::Always);
    }

    /// name=value, "name": "value", environ['name'] = 'value', Name: value, --name value, "--name", "value".
    bool scanNamedValue()
    {
        const bool option = name_.starts_with('-');
        const std::size_t closed = chars::nameCloser.skip(text_, next_);
        const std::size_t sign = chars::blank.skip(text_, closed);
        const bool assigned = (at(sign) == '=' || at(sign) == ':') && (at(sign + 1) != at(sign));
        if (assigned) {
            const bool spaced = at(sign) == ':' || sign > next_;
            const std::size_t from = spaced ? chars::blank.skip(text_, sign + 1) : sign + 1;
            const bool inPath = before(start_) == '/' && !chars::wordEnd(before(start_ - 1));
            const bool folder = at(from) == '/' && name_.ends_with("PWD");
            // Kubernetes and ECS write {"name": "HF_TOKEN", "value": "..."}.
            const std::string_view name = isListed(name_, "value Value") ? previous_ : name_;
            return !folder &&
                   scanValue(from, std::min(secrecyOfName(name), inPath ? Secrecy::IfRandom : Secrecy::Always),
                             closed == next_ ? enclosure() : std::nullopt);
        }
        if (option) {
            const bool masked =
                scanNextWord(at(closed) == ',' && closed > next_ ? closed + 1 : closed, secrecyOfName(name_));
            // vllm serve --api-key FIRST SECOND
            for (bool more = masked && name_.find("key") != std::string_view::npos; more;) {
                more = next_ < text_.size() && chars::wordEnd(at(next_)) && chars::keyText.allOf(peek(next_ + 1)) &&
                       at(next_ + 1) != '-' && scanNextWord(next_, Secrecy::IfRandom);
            }
            return masked;
        }
        // `aws configure set aws_secret_access_key X`, but also `mpirun -x HF_TOKEN python`.
        return next_ < text_.size() && chars::wordEnd(at(next_)) && before(start_) != '/' &&
               looksRandom(peek(next_ + 1), 12) && secrecyOfName(name_) == Secrecy::Always &&
               scanNextWord(next_, Secrecy::IfRandom);
    }

    bool scanNextWord(std::size_t gap, Secrecy secrecy)
    {
        if (secrecy == Secrecy::None || gap >= text_.size() || !chars::afterQuote(at(gap))) {
            return false;
        }
        const bool argument = at(gap) == '\0';
        std::size_t from = argument ? gap + 1 : chars::blank.skip(text_, gap);
        if (text_.substr(from).starts_with("\\\n")) {
            from = chars::blank.skip(text_, from + 1);
        }
        const std::string_view word = peek(chars::quoting.skip(text_, from));
        const bool option = word.starts_with("--") ? word.size() == 2 || chars::letter(word[2])
                                                   : word.starts_with('-') && chars::optionName.allOf(word);
        const bool shell = !argument && isListed(word, "; & | && || > >> < 2>&1");
        return !option && !shell && scanValue(from, secrecy, argument ? std::optional('\0') : std::nullopt);
    }

    /// The NUL or quote that the name follows, and that ends its value: "--password=two words". A script that starts
    /// with a variable is no such case.
    std::optional<char> enclosure() const
    {
        const char opener = before(start_);
        const bool script = isListed(previous_, "-c -lc -ec -ic -xc -exc --command --wrap");
        return start_ > 0 && !script && (opener == '\0' || chars::quote(opener)) ? std::optional(opener) : std::nullopt;
    }

    bool scanValue(std::size_t from, Secrecy secrecy, std::optional<char> closer)
    {
        if (secrecy == Secrecy::None) {
            return false;
        }
        std::string_view quotes = text_.substr(from, maxLookahead);
        quotes = quotes.substr(0, chars::quoting.skip(quotes));
        quotes = quotes.substr(0, quotes.find_last_not_of('\\') + 1);
        if (closer == '\0') {
            quotes = {};
        } else if (!quotes.empty() && chars::wordEnd(at(from + quotes.size()))) {
            return false; // It is empty.
        }
        from += quotes.size();
        if (const auto scheme = peek(from); isListed(asciiLowered(scheme), "bearer basic token digest apikey") &&
                                            at(from + scheme.size()) == ' ' && at(from + scheme.size() + 1) != '-') {
            from = chars::blank.skip(text_, from + scheme.size());
        }
        const std::string_view value = peek(from);
        const bool nthPass = name_.ends_with("pass") && value.size() == 1;
        const bool count = secrecy == Secrecy::UnlessCount && value.size() <= 7 && chars::count.allOf(value);
        if (nthPass || count || isHarmlessValue(value) ||
            (secrecy == Secrecy::IfRandom && (value.starts_with('/') || !looksRandom(value, 8)))) {
            return false;
        }
        if (!quotes.empty()) {
            return mask(from, quoteEnd(from, quotes));
        }
        if (closer) {
            return mask(from, *closer == '\0' ? argumentEnd(from) : quoteEnd(from, std::string_view(&*closer, 1)));
        }
        return mask(from, wordEnd(from));
    }

    /// Where `quotes`, such as " or \" or '\'', come again and end a word. The end of the argument, if nowhere.
    std::size_t quoteEnd(std::size_t from, std::string_view quotes) const
    {
        for (; at(from) != '\0'; ++from) {
            if (text_.substr(from).starts_with(quotes) && before(from) != '\\' &&
                chars::afterQuote(at(from + quotes.size())) &&
                !chars::name(at(chars::quoting.skip(text_.substr(0, from + maxLookahead), from)))) {
                break;
            }
        }
        return from;
    }

    /// Brackets that open the word hold it together: ["a", "b"], $(cat file). In a list or a query, the next name= ends
    /// it.
    std::size_t wordEnd(std::size_t from) const
    {
        const bool listed = chars::listSeparator(before(start_)) || before(start_) == '?' || before(start_) == '=';
        const bool bracketed = "[{("sv.find(at(at(from) == '$' ? from + 1 : from)) != std::string_view::npos;
        int depth = 0;
        std::size_t end = from;
        std::size_t kept = from;
        for (; at(end) != '\0' && (depth > 0 || !chars::blank(at(end)) || before(end) == '\\'); ++end) {
            if (listed && chars::listSeparator(at(end)) && at(chars::name.skip(text_, end + 1)) == '=') {
                break;
            }
            kept = depth > 0 || !chars::valueCloser(at(end)) ? end + 1 : kept;
            if (bracketed) {
                depth += "[{("sv.find(at(end)) != std::string_view::npos ? 1 : 0;
                depth -= depth > 0 && "]})"sv.find(at(end)) != std::string_view::npos ? 1 : 0;
            }
        }
        return kept;
    }

    std::string_view text_;
    std::string output_;
    std::size_t copied_ = 0; ///< output_ stands for the text up to here.
    std::size_t start_ = 0;  ///< Of name_.
    std::size_t next_ = 0;
    std::string_view name_;
    std::string_view previous_;
    const SecretOption* program_ = nullptr;
};

} // namespace

std::string maskSecrets(std::string_view text)
{
    return SecretScanner(text).masked();
}

std::vector<std::string> maskSecrets(const std::vector<std::string>& arguments)
{
    std::string line;
    for (const std::string& argument : arguments) {
        line.append(argument).push_back('\0');
    }
    line = maskSecrets(line);
    std::vector<std::string> masked;
    for (std::size_t at = 0; at < line.size(); at += masked.back().size() + 1) {
        masked.emplace_back(line.c_str() + at);
    }
    return masked;
}

std::string maskedCommandLine(const std::vector<std::string>& arguments)
{
    return fmt::to_string(fmt::join(maskSecrets(arguments), " "));
}

} // namespace loadline

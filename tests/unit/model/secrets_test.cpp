#include "core/model/secrets.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace loadline {
namespace {

using ArgumentList = std::vector<std::string>;

/// What stands between « and » in `marked` must be masked, and nothing else.
std::pair<std::string, std::string> plainAndMasked(std::string_view marked)
{
    constexpr std::string_view open = "«";
    constexpr std::string_view close = "»";
    std::string plain;
    std::string masked;
    for (auto from = marked.find(open); from != std::string_view::npos; from = marked.find(open)) {
        const auto to = marked.find(close);
        plain.append(marked.substr(0, from)).append(marked.substr(from + open.size(), to - from - open.size()));
        masked.append(marked.substr(0, from)).append("***");
        marked.remove_prefix(to + close.size());
    }
    return {plain.append(marked), masked.append(marked)};
}

void expectLinesMasked(std::initializer_list<std::string> lines)
{
    for (const std::string& line : lines) {
        const auto [plain, masked] = plainAndMasked(line);
        EXPECT_EQ(maskSecrets(plain), masked);
        EXPECT_EQ(maskSecrets(masked), masked);
    }
}

void expectArgumentsMasked(const ArgumentList& marked)
{
    ArgumentList plain;
    ArgumentList masked;
    for (const std::string& argument : marked) {
        std::tie(plain.emplace_back(), masked.emplace_back()) = plainAndMasked(argument);
    }
    EXPECT_EQ(maskSecrets(plain), masked);
}

TEST(Secrets, OptionsAndVariablesAreMaskedByName)
{
    expectLinesMasked({
        "python train.py --hf-token «abc» --lr 3e-4",
        "train --api_key=«abc» --password «123456» -token «abc» --apiKey «abc» --key «abc»",
        "train wandb.api_key=«abc» +hub.token=«abc» model.dim=64",
        "env AWS_SECRET_ACCESS_KEY=«/a+b/c» AWS_ACCESS_KEY_ID=«minio» PGPASSWORD=«abc» MYSQL_PWD=«abc» python",
        "env HF_TOKEN_WRITE=«abc» OPENAI_API_KEY2=«abc» SECRET_KEY_BASE=«abc» TOGETHER_KEY=«abc» python",
        "jupyter lab --ServerApp.token=«abc» --NotebookApp.password=«sha1:ab:cd» --port 8888",
        "java -Djavax.net.ssl.keyStorePassword=«abc» -jar a.jar",
        "srun --export=ALL,HF_TOKEN=«abc»,NCCL_DEBUG=INFO python",
        "lm_eval --model_args pretrained=gpt2,token=«abc»,dtype=float16",
        "webui --gradio-auth «me:abc» --db-pass «-A9x» --wandb_key «abc» --groq-key «a81bc81b55»",
        "aws configure set aws_secret_access_key «wJalr4UtnFEMI/K7MDENG»",
        "app.exe /password:«abc» Server=db;Uid=me;Pwd=«abc»;Database=x",
        "keytool -storepass «abc» --dbpass «abc» DBPASS=«abc» -hft «abc» --IdentityProvider.token=«1234»",
        "vllm serve --api-key «abc» «a81bc81b55» «token-9f8e7d6c5b» model --keys «a81bc81b55» train2model8.py",
        "app --token \\\n  «abc» --lr 1",
    });
}

TEST(Secrets, OrdinaryOptionsStay)
{
    expectLinesMasked({
        "serve --max-tokens 4096 --max_new_tokens=128 --tokenizer gpt2 --pad-token-id 0 --eos_token '</s>'",
        "train --key-dim 64 --passes 3 --token-file /run/token --api-key-file key.txt --password-stdin x",
        "train --text-key content --json-keys text --num_key_value_heads 8 --sort-key=length --monkey see",
        "train --use_auth_token --lr 3 --use_auth_token True --token-dropout 0.1 --placeholder_token sks",
        "train --max-token 4096 --tokens 300B --tokenizer-type GPT2BPETokenizer --author me --bypass cache",
        "env TOKENIZERS_PARALLELISM=false PWD=/home/me SSH_AUTH_SOCK=/tmp/ssh-XXa81bc81b/agent.1 python",
        "env GOOGLE_APPLICATION_CREDENTIALS=/home/me/key.json HF_TOKEN=$HF_TOKEN API_KEY= python",
        "mpirun -x HF_TOKEN python -u train.py --metric val:recall@10 --key ~/.ssh/id_rsa",
        "docker run -u 1000:1000 -p 80:80 -v /mnt/secret:/data ubuntu:22.04@sha256:45b23dee08af5e43a7fea6c4",
        "apptainer run docker://ubuntu:22.04@sha256:45b23dee hf://datasets/a/b@main tcp://node1:29500/a@b",
        "pip install tiktoken==0.5 git+ssh://git@example.org/a.git@v1 https://example.org/a@v1?page=2",
        "git checkout 215f813a9c0d4e5f60718293a4b5c6d7e8f90123 hf_Llama-3-8B-Instruct-finetuned sk-learn-baseline-run",
        "ffmpeg -pass 1 -i a.mp4; psql --no-password db; mysql -p db; sshpass -e ssh -p 22 me@host",
        "train --max_input_token 4096 --drop_token 0.1 --shared_key_dim 64 --shared_tokens 16 --pat 10 --lowpass 200",
        "train --model org/model:v1@main --name lr --value 3",
        "app --token",
        "app --token '' --password \"\" --lr 1",
        "",
    });
}

TEST(Secrets, ScriptsAndJsonAreMaskedInside)
{
    expectLinesMasked({
        "sh -c 'export HF_TOKEN=«abc»; python a.py --token «abc»' name",
        "sh -c 'HF_TOKEN=«abc» python a.py' name",
        R"(app --password "«two \"quoted\" words»" --secret='«a b»' "--token=«a b»" --lr 1)",
        R"(app --password '«it'"'"'s»' --token '\''«a b»'\'' --secret «a\ b» --lr 1)",
        R"(app {"api_key":"«a b»","max_tokens":5,"auth": «{"user": "a", "pin": "b"}», "password": «1234»})",
        R"(app "{\"token\": \"«a b»\", \"lr\": 1}" ["--token", "«abc»", "--lr"])",
        R"(python -c login(token='«abc»'); os.environ["HF_TOKEN"] = "«abc»"; run())",
        R"(app [{"name": "HF_TOKEN", "value": "«abc»"}, {"name": "LR", "value": "3"}])",
        "app --password \"«never closed»",
    });
}

TEST(Secrets, UrlsAndHeadersAreMasked)
{
    expectLinesMasked({
        "git clone https://«me:p@ss»@example.org/a.git https://«abc»@example.org/b redis://«:abc»@db:6379/0",
        "app --data=s3://«id:ab/cd+ef»@bucket/a --proxy «me:abc»@proxy:3128 ssh://«me:abc»@host",
        "app postgres://«me:p@ss/word»@db/runs git+https://«me:abc»@example.org/a.git@v1",
        "wget https://example.org/a?x=1&access_token=«abc»&y=2 https://example.org/?sv=1&sig=«a81bc81b55%3D»",
        "wget 'https://example.org/a?X-Amz-Credential=«a%2Fb»&X-Amz-Signature=«a81bc81b55»' -O a",
        "curl -H 'Authorization: Bearer «abc»' -H \"X-Api-Key: «abc»\" -H 'Cookie: «a=b; c=d»' example.org",
        "curl -H Authorization: Basic «YTpi» example.org",
        "notify https://hooks.slack.com/services/«T0/B0/abc» https://api.telegram.org/bot«12:abc/send» done",
    });
}

TEST(Secrets, ShortOptionsOfKnownProgramsAreMasked)
{
    expectLinesMasked({
        "/usr/bin/curl -s -u «me:abc» example.org | python -u a.py",
        "curl -sSLu «me:abc» -sSL example.org",
        "sshpass -p «abc» ssh -p 22 host",
        "mysql -u me -p«abc» db",
        "sqlplus -s «me/abc@db» @sql/load.sql; sqlldr userid=«me/abc» control=etc/a.ctl; cat data/a",
        "docker login -u me -p «abc» example.org",
        "wandb login --relogin «" + std::string(20, 'a') + std::string(20, '7') + "»",
    });
}

TEST(Secrets, WellKnownTokensAreMaskedUnderAnyName)
{
    const std::string random = "Qw3rTy8uIoPa5dFgHjKl2xCvBnM0qWeRtY"; // Apart from its prefix, for other scanners' sake.
    for (const std::string prefix : {"hf_", "ghp_", "github_pat_", "sk-", "sk-proj-", "glpat-", "xoxb-", "eyJ"}) {
        expectLinesMasked({fmt::format("app -t «{0}{1}» x=«{0}{1}»,y", prefix, random)});
    }
}

TEST(Secrets, AnArgumentIsMaskedToItsEnd)
{
    expectArgumentsMasked({"app", "--password", "«two words»", "", "--token=«a b;»", "--secret", "«'a»", "--lr", "1"});
    expectArgumentsMasked({"env", "PASSWORD=«two words»", "curl", "-H", "Cookie: «a=b; c=d»", "-u", "«a:b c»"});
    expectArgumentsMasked({"sh", "-c", "HF_TOKEN=«abc» python a.py --api-key '«a b»' --lr 1", "name"});
    expectArgumentsMasked({"worker --token «abc» --lr 1"});
    expectArgumentsMasked({"app", "--token", "", "--eos_token", "</s>", "--token"});
    expectArgumentsMasked({});
}

TEST(Secrets, AnyTextKeepsItsArgumentsAndLosesItsSecret)
{
    const ArgumentList pieces{"--token", "key", "=",  ":",  "://", "@", "/",    "\"", "'", "\\", " ",      "[",
                              "}",       "$(",  "-p", "\n", ",",   "&", "curl", "-u", "a", "?",  "Bearer", "\xff"};
    std::mt19937 random(1);
    for (int round = 0; round < 3000; ++round) {
        ArgumentList arguments(1 + random() % 3);
        for (std::string& argument : arguments) {
            for (auto count = random() % 10; count > 0; --count) {
                argument += pieces[random() % pieces.size()];
            }
        }
        arguments.insert(arguments.end(), {"--password", "hunter2"});
        const ArgumentList masked = maskSecrets(arguments);
        ASSERT_EQ(masked.size(), arguments.size()) << testing::PrintToString(arguments);
        ASSERT_EQ(masked.back(), "***") << testing::PrintToString(arguments);
    }
}

// In quadratic time, each of these would take minutes.
TEST(Secrets, RepetitiveLinesAreScannedInLinearTime)
{
    for (const std::string_view piece : {"a://b:c/", "a:", "x_key=\"", "token=;", "\"", " ", "--token ", ",a", "]"}) {
        std::string line = "--token ";
        while (line.size() < 300'000) {
            line += piece;
        }
        line.append(1, '\0').append("--password=hunter2");
        EXPECT_TRUE(maskSecrets(line).ends_with("--password=***")) << piece;
    }
}

} // namespace
} // namespace loadline

package mask

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// In each form, X stands for the secret, and must become the mask with nothing else changed.
var secretForms = []string{
	// Variables.
	`TOKEN=X make`, `export OPENAI_API_KEY=X`, `SECRET_KEY_BASE=X rails s`, `PGPASSWORD=X psql`, `MYSQL_PWD='X' mysql`,
	`DB_PASS="X" ./run`, `export "GITHUB_TOKEN=X"`, `declare -x apiKey=X`, `env STRIPE_KEY=X node app`, `SSHPASS=X sshpass -e ssh -p 22 h`,
	`A_TOKEN=X B_TOKEN=X go`, `API_KEY_PROD=$'X' go`, `docker run -p 80:80 -e POSTGRES_PASSWORD=X db`, `docker run -e "JWT_SECRET=X" app`,
	`make deploy GH_PAT=X`, `echo ${TOKEN:-X}`, `PASSWORDS=(X X)`, `set -x API_TOKEN X`, `java -Ddb.password=X -jar a.jar`,
	`PRIMARY_DB_PASSWORD=X go`, `NO_REPLY_SMTP_PASSWORD=X go`, `PRIMARY_API_KEY=X go`, `ASK_PASSWORD=X go`, `ALIAS_PASSWORD=X go`,
	`USE_CASE_TOKEN=X go`, `tool --primary-password X`, `tool --no-reply-password=X`,
	// Flags.
	`tool --password X -v`, `tool --password=X`, `tool --client-secret 'X'`, `tool --token "X" --token X`, `tool -apikey X`,
	`keytool -list -storepass X`, `gpg --passphrase X -d f`, `helm install --set db.password=X`,
	`kubectl create secret generic s --from-literal=password=X`, `wget --http-password=X u`, `tailscale up --authkey X`,
	// Headers and addresses.
	`curl -H 'Authorization: Bearer X' u`, `curl -H "Authorization: ApiKey X" u`, `curl -H 'authorization: X' u`, `curl -H 'x-Api-Key: X' u`,
	`curl --header "PRIVATE-TOKEN: X" u`, `curl -H 'Cookie: X' u`, `curl -H'x-Auth-Token:X' u`, `wget --header='Authorization: Basic X' u`,
	`http u Authorization:"Bearer X"`, `echo Authorization: ApiKey X`, `git clone https://me:X@example.org/r`, `psql postgres://u:X@h/db`,
	`REDIS_URL=redis://:X@h go`, `curl 'https://h/?a=1&access_token=X&b=2'`, `curl "https://h/?key=X"`, `curl -d 'user=a&password=X' u`,
	// Keys of JSON, YAML and code.
	`curl -d '{"password": "X", "user": "a", "token":"X"}' u`, `curl -d "{\"api_key\": \"X\"}" u`, `echo "{'clientSecret': 'X'}"`,
	"cat > c.yaml <<E\npassword: X\nuser: a\nE", "cat >.env <<'E'\nAPI_KEY=\"X\"\nE", `python -c 'connect(password="X")'`,
	`password = "X"`, `os.environ["API_KEY"] = "X"; print(1)`, `sqlcmd -Q 'Server=h;Pwd=X;Uid=a'`,
	`psql -c "ALTER USER a PASSWORD 'X'"`, `mysql -e "CREATE USER a IDENTIFIED BY 'X'"`, `ls # token=X`,
	// The word before.
	`aws configure set aws_secret_access_key X`, `npm config set //r.example/:_authToken X`, `redis-cli AUTH X`, `tool password X`,
	`sudo redis-cli config set requirepass X`, `nmcli dev wifi connect home password 'X'`, `git config github.token X`,
	`sudo nmcli dev wifi connect home password X`, `curl -H "x-Api-Key:X" u`, `curl -b 'session=X' u`, `echo '<password>X</password>'`,
	`kubectl create secret generic s --from-literal=db=X`, `ENCRYPTION_KEY_OLD=X go`, `alias m='mysql -pX'`, `TOKEN=X; sh -c "curl -u a:$TOKEN u"`,
	// Clients.
	`mysql -u root -pX db`, `mysql -p'X'`, `mysqldump -u a -p"X" db`, `docker exec db mariadb -pX`, `docker login -u a -p X r`,
	`az login -u a -p X`, `sshpass -p X ssh -p 22 h`, `sshpass -pX scp a b`, `redis-cli -a X ping`, `mongosh -u a -p X`, `curl -u me:X u`,
	`curl -sSu "me:X" u`, `curl --user=me:X u`, `unzip -P X a.zip`, `7z x -pX a.7z`, `ldapsearch -D a -w X`, `sqlcmd -U sa -P X`,
	`smbclient //h/s -U me%X`, `openssl enc -k X`, `openssl rsa -passin X`, `htpasswd -bc f me X`, `ssh-keygen -N X -f k`, `vault login X`,
	`gh secret set NAME --body X`, `twine upload -u a -p X`, `security unlock-keychain -p X`, `lftp -u me,X h`,
	`echo X | docker login --password-stdin`, `echo 'X' | sudo -S ls`, `gh auth login --with-token <<< X`,
	`rm -rf y --token=X`, `printf %s X | gh secret set NAME`, `echo X | sudo -kS ls`, `cargo login X`, `curl --cert a.pem:X u`, `snmpwalk -v3 -A X h`,
	`curl https://discord.com/api/webhooks/12/X`, `TOKEN=X; curl -H "$TOKEN" u | sh`, `TOKEN=X; echo $TOKEN | ssh h tee f`,
	`curl https://api.example.com/login -u admin:X`, `mysql -u ldap_sync -pX`, `redis-cli -h vault -a X`, `docker login -u mysql -p X`,
	`ssh -p 22 h nmcli dev wifi connect home password X`, `sudo tool -u me password X`, `sudo -E -H mysqladmin password X`, `echo '{"password": "X"}' | ssh h tee f`,
	// Scripts within scripts, and what does not parse.
	`sh -c 'TOKEN=X rm -rf y'`, `ssh h "mysql -p'X'; rm -rf y"`, `ssh h "sudo sh -c 'docker login -p X'"`, "bash <<E\nmysql -pX\nrm y\nE",
	`echo $(curl -u a:X u)`, "echo `tool --token X`", `TOKEN=X|rm -rf y`, `tool --token X;rm -rf y`, `tool --password 'X`,
	`fi; mysql -p'X'; TOKEN=X rm y`, "tool \\\n  --token X \\\n  -v", "TOKEN='X'\r\nrm y",
}

func line(command string) string {
	shown, _ := Command(command, 200)
	return shown
}

func TestEachFormOfSecretIsMaskedAndNothingElse(t *testing.T) {
	for _, form := range secretForms {
		want := strings.NewReplacer("X", "***", "\n", "⏎", "\r", "⟨U+000D⟩").Replace(form)
		if got, whole := Command(strings.ReplaceAll(form, "X", "hunter2-Zq"), 200); got != want || whole {
			t.Errorf("got %s (whole: %v), want %s", got, whole, want)
		}
	}
}

func TestAValueIsMaskedWholeButNeverWhatRuns(t *testing.T) {
	for command, want := range map[string]string{
		`PASSWORD='a b;c&d' go`:                `PASSWORD='***' go`,
		`tool --password "a \" b" -v`:          `tool --password "***" -v`,
		`TOKEN=a\ b"c"'d' go`:                  `TOKEN=***"***"'***' go`,
		`curl -H 'Cookie: a=1; b=2' u`:         `curl -H 'Cookie: ***' u`,
		`curl -d '{"password": "a;b &c"}' u`:   `curl -d '{"password": "***"}' u`,
		`git clone https://me:p@ss@h/x`:        `git clone https://me:***@h/x`,
		`echo sk-abcdefghijklmnopqrstuvwx end`: `echo *** end`,
		`TOKEN="a$(rm -rf y)b" go`:             `TOKEN="***$(rm -rf y)***" go`,
		`tool --token a<(rm -rf y)`:            `tool --token ***<(rm -rf y)`,
		`eval TOKEN='x; halt now'`:             `eval TOKEN='***; halt now'`,
		`echo TOKEN='x; rm -rf y' | sh`:        `echo TOKEN='***; rm -rf y' | sh`,
		`echo TOKEN='x; git push -f' | sh`:     `echo TOKEN='***; git push -f' | sh`,
		`echo TOKEN='x halt' | tee f | ssh h`:  `echo TOKEN='*** halt' | tee f | ssh h`,
		`eval $(echo --token 'x&&halt')`:       `eval $(echo --token '***&&halt')`,
		`printf TOKEN='x\nhalt' > f; . ./f`:    `printf TOKEN='***\nhalt' > f; . ./f`,
		`echo TOKEN='a b;c' > f`:               `echo TOKEN='***' > f`,
		`runner 'TOKEN=x halt now'`:            `runner 'TOKEN=*** halt now'`,
		"TOKEN='a\nb' go":                      `TOKEN='***⏎***' go`,
		"# dry run\nrm -rf ./work":             `# dry run⏎rm -rf ./work`,
		"echo token:\nhalt":                    `echo token:⏎halt`,
		"r\u200bm \u202ex\x1b[2J\xff⏎":         `r⟨U+200B⟩m ⟨U+202E⟩x⟨U+001B⟩[2J⟨0xFF⟩⟨U+23CE⟩`,
		"echo '-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("Ab1+", 16) + "\nAb==\n-----END'": `echo '-----BEGIN PRIVATE KEY-----⏎***⏎***⏎-----END'`,
	} {
		if got, whole := Command(command, 200); got != want || whole {
			t.Errorf("got %s (whole: %v), want %s", got, whole, want)
		}
	}
}

func TestACommandWithNoSecretIsShownWhole(t *testing.T) {
	for _, command := range []string{
		`grep -c "token=" app.log; rm -rf ./work; echo "done"`, `sh -c 'grep -c "token=" app.log; halt; echo "done"'`,
		`fi; grep -c "token=" app.log; halt; echo "done"`, `python -c 'print("token="); os.system("halt"); print("done")'`,
		`TOKEN= halt`, `sh -c 'TOKEN= halt'`, `TOKEN="$(rm -rf y)" go`, `TOKEN=$OTHER go`, `TOKEN='rm -rf y'; $TOKEN`, `sudo -u token halt -f`,
		`ssh secret halt`, `docker exec secret halt`, `rm -rf token work2`, `rm -rf ./tokens task-abcdefghijklmnopqrstuvwxyz`, `grep password app2.log`,
		`./sk-abcdefghijklmnopqrstuvwx`, `echo > token=x`, `gh auth login`, `kubectl delete secret prod-db2`, `mysql -p db`, `mkdir -p a`,
		`docker run -p 80:80 app`, `tool --password-file f --max-tokens 9 --no-password db`, `GIT_ASKPASS=prog git pull`, `tool --token --verbose`,
		`ssh -o PasswordAuthentication=no h`, `python -c 'token=fetch()'`, `tool --password-command 'halt now'`, `echo é日本`,
		`TOKEN=halt; $TOKEN`, `export KEY='halt now'; sudo sh -c "$KEY"`, `${TOKEN:-halt}`, `alias token='halt now'`, `git config alias.token '!halt'`,
		`TOKEN='halt now'; echo $TOKEN | sudo sh`, `PASS='halt now'; bash <<<$PASS`, `TOKEN=halt; A=$TOKEN; B=$A; $B`,
		`KEY=/home; rm -rf "$KEY"`, `sudo rm -rf -- --token /home`, `mv secret: /dev/null`, `rm -- --token=/../y`,
		`ssh -p 22 password-db dropdb prod`, `ssh -p 22 password dropdb prod`, `docker exec -u 0 password-db dropdb prod`, `mosh password-db halt`,
		`PRIMARY_KEY=id SORT_KEY=at USE_AUTH=1 go`, `ansible-playbook --ask-vault-pass site2.yml`, `fi; tool --no-password site2`,
		`curl https://h:8080/a@b`, `TOKEN=$((a b`, ``,
	} {
		if got, whole := Command(command, 200); got != command || !whole {
			t.Errorf("got %s (whole: %v), want %s", got, whole, command)
		}
	}
}

func TestAClippedCommandIsNotWhole(t *testing.T) {
	if got, whole := Command("echo ééé ghp_abcdefghijklmnopqrstuvwxyz more", 14); got != "echo ééé *** …" || whole {
		t.Errorf("got %q (whole: %v)", got, whole)
	}
	if got := line("TOKEN='" + strings.Repeat("s ", 50_000) + "'; rm -rf y"); got != "TOKEN='***…" {
		t.Errorf("a secret longer than what is read gave %q", got)
	}
}

func TestProse(t *testing.T) {
	for prose, want := range map[string]string{
		"**Password:** hunter2":                          "**Password:** ***",
		"**API key**: `a&b;c` works":                     "**API key**: `***` works",
		"The password is hunter2. Keep it.":              "The password is ***. Keep it.",
		`Your passphrase is "correct horse" now`:         `Your passphrase is "***" now`,
		"Password:\n```text\nswordfish\n```":             "Password: ```text *** ```",
		"The password has been reset to hunter2":         "The password has been reset to ***",
		"Password (admin): a, token：b":                   "Password (admin): ***, token：***",
		"The password is `owl`.":                         "The password is `***`.",
		"Your token is:\n> abc123def":                    "Your token is: > ***",
		"Bot 123456789:" + strings.Repeat("Ab1-_", 7):    "Bot 123456789:***",
		"| token | abc123def |":                          "| token | *** |",
		"Secret:\n```\nswordfish\n```":                   "Secret: ``` *** ```",
		"Run `mysql -u a -phunter2` next":                "Run `mysql -u a -p***` next",
		"pass\u200bword=x and Bearer abc.def":            "password=*** and Bearer ***",
		"I changed the password and the token, too":      "I changed the password and the token, too",
		"The password for admin is hunter2":              "The password for admin is ***",
		`All tests pass: 12. The key "name" is GitHub's`: `All tests pass: 12. The key "name" is GitHub's`,
		"Which key should I use? It's yours":             "Which key should I use? It's yours",
		" a\r\nb\x1b[2J\u009b\u202ec\xff":                "a b [2J c\uFFFD",
	} {
		if got := Prose(prose, 200); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestArgsAreWordsAlready(t *testing.T) {
	for want, args := range map[string][]string{
		"tool --password ***  -v":     {"tool", "--password", "a b", "", "-v"},
		"bash -c TOKEN=*** make⏎halt": {"bash", "-c", "TOKEN=x make\nhalt"},
		"":                            nil,
	} {
		if got := Args(args, 200); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAMegabyteCostsNoMoreThanItsStart(t *testing.T) {
	for _, unit := range []string{"$(", "((", `token="`, "token ", "sh -c '", "a|", "mysql -p", "<<a ", "\"`", "eval ", "password:"} {
		huge := strings.Repeat(unit, 1<<20/len(unit))
		start := time.Now()
		shown := line(huge) + Prose(huge, 200)
		if took := time.Since(start); took > 2*time.Second || utf8.RuneCountInString(shown) > 400 {
			t.Errorf("a megabyte of %q took %v, and gave %d bytes", unit, took, len(shown))
		}
	}
}
